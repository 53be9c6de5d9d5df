//! Which messages `pf scan` shows to the judge.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};

use crate::cli::options::Shared;
use crate::judge::{Judge, rank};
use crate::mailbox::{self, Address, Locator, Record, Scan};
use crate::scan::Scanner;

pub struct Judging {
    judge: Judge,
    least_rank: f32,
}

fn rank_of(record: &Record) -> Option<f32> {
    rank(record.report().verdict, record.report().suspicion)
}

impl Judging {
    /// A share of the mail can be told only once all of it is ranked, so that takes a first scan.
    pub fn new(
        judge: Judge,
        roots: &[Locator],
        scanner: &Scanner,
        shared: &Shared,
    ) -> Result<Self> {
        if judge.reads_all() {
            return Ok(Self { judge, least_rank: f32::NEG_INFINITY });
        }
        let is_stream = |root: &Locator| {
            root.address == Address::Stdin
                || root
                    .address
                    .path()
                    .is_some_and(|it| it.exists() && !it.is_file() && !it.is_dir())
        };
        ensure!(
            !roots.iter().any(is_stream),
            "--judge-top reads the mail twice, so not from a pipe"
        );
        let then = |record| rank_of(&record);
        let task = Scan { scanner: scanner.clone().skip_entities(true), kind: shared.kind, then };
        let mut ranks = Vec::new();
        mailbox::run(roots.to_vec(), shared.jobs(), &task, |result| {
            ranks.extend(result.ok().flatten());
            ControlFlow::Continue(())
        });
        Ok(Self { least_rank: judge.least_rank(ranks), judge })
    }

    pub fn jobs(&self) -> usize {
        self.judge.jobs()
    }

    pub fn consult(&self, scanner: &Scanner, record: &mut Record) {
        if rank_of(record).is_some_and(|rank| rank >= self.least_rank) {
            self.judge.consult(scanner, &mut record.scanned);
        }
    }
}
