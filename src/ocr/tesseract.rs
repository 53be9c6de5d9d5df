//! The installed `tesseract`. It is only ever given pixels that we have decoded ourselves.

use std::io::{ErrorKind, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use image::GrayImage;

const PROGRAM: &str = "tesseract";
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Tesseract {
    /// With `+` between them.
    languages: String,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    /// From 0 to 100.
    pub confidence: f32,
    /// Left, top, width and height.
    pub area: [u32; 4],
    /// The numbers of its block, paragraph and line.
    pub place: [u32; 3],
}

impl Tesseract {
    pub fn find(languages: &[String]) -> Result<Self> {
        let listed = match Command::new(PROGRAM).arg("--list-langs").stdin(Stdio::null()).output() {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "reading pictures needs the program tesseract. Install it with `apt install tesseract-ocr`, \
                 `dnf install tesseract` or `brew install tesseract`"
            ),
            listed => listed.context("tesseract does not start")?,
        };
        let listed = String::from_utf8_lossy(&listed.stdout).into_owned();
        let installed: Vec<&str> = listed.lines().skip(1).map(str::trim).collect();
        if let Some(missing) = languages.iter().find(|it| !installed.contains(&it.as_str())) {
            bail!(
                "tesseract has no data for `{missing}`, only for: {}. Install it, as with `apt install tesseract-ocr-{missing}`",
                installed.join(" ")
            );
        }
        Ok(Self { languages: languages.join("+") })
    }

    pub fn words(&self, picture: &GrayImage) -> Result<Vec<Word>> {
        let mut command = Command::new(PROGRAM);
        command.args([
            "stdin",
            "stdout",
            "-l",
            &self.languages,
            "--dpi",
            "300",
            "-c",
            "tessedit_create_tsv=1",
        ]);
        // We run one for each core.
        command
            .env("OMP_THREAD_LIMIT", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().context("tesseract does not start")?;
        let (mut input, mut output) =
            child.stdin.take().zip(child.stdout.take()).context("tesseract has no pipes")?;
        let (done, finished) = channel();
        let table = std::thread::scope(|scope| {
            scope.spawn(move || {
                let head = format!("P5\n{} {}\n255\n", picture.width(), picture.height());
                let (written, mut table) = (
                    input.write_all(head.as_bytes()).and_then(|()| input.write_all(picture)),
                    Vec::new(),
                );
                drop(input);
                done.send(written.and_then(|()| output.read_to_end(&mut table)).map(|_| table))
            });
            finished.recv_timeout(PATIENCE).inspect_err(|_| drop(child.kill()))
        });
        let status = child.wait()?;
        let table = table.ok().context("a picture that takes tesseract too long")?;
        ensure!(status.success(), "a picture that tesseract failed on: {status}");
        let table = String::from_utf8_lossy(&table?).into_owned();
        ensure!(
            table.starts_with("level\t"),
            "a picture for which tesseract's answer was not understood"
        );
        Ok(table.lines().filter_map(word).collect())
    }
}

fn word(row: &str) -> Option<Word> {
    let cells: Vec<&str> = row.splitn(12, '\t').collect();
    let number = |at: usize| cells.get(at)?.parse::<u32>().ok();
    Some(Word {
        text: Some(cells.get(11)?.trim()).filter(|text| !text.is_empty())?.into(),
        confidence: cells[10].parse().ok()?,
        area: [number(6)?, number(7)?, number(8)?, number(9)?],
        place: [number(2)?, number(3)?, number(4)?],
    })
}
