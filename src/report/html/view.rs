//! A message as a person sees it and as a model does, cut down to what surrounds its findings.

use std::ops::Range;

use crate::detect::Finding;
use crate::fence::without_invisible;
use crate::scan::Scanned;
use crate::text::{Part, Region, Role, Visibility, defang, printable, with_invisible_counted};

/// Bytes that are shown from the start of a part, and on each side of a finding.
const OPENING: usize = 1500;
const AROUND: usize = 400;
const LONGEST_FINDING: usize = 2000;
const MOST_FINDINGS: usize = 20;
/// Past this many, only parts with a finding are shown.
const MOST_PARTS: usize = 8;

pub struct Section {
    pub name: String,
    pub pieces: Vec<Piece>,
}

pub struct Piece {
    pub class: &'static str,
    pub text: String,
}

fn piece(class: &'static str, text: &str) -> Piece {
    Piece { class, text: defang(text).split('\n').map(printable).collect::<Vec<_>>().join("\n") }
}

/// The person's sections and the model's.
pub fn sections(scanned: &Scanned) -> (Vec<Section>, Vec<Section>) {
    let mut findings = scanned.report.worst_findings_first();
    findings.truncate(MOST_FINDINGS);
    let (mut person, mut model) = (Vec::new(), Vec::new());
    for part in &scanned.document.parts {
        let own: Vec<&Finding> =
            findings.iter().filter(|it| it.part == part.name).copied().collect();
        if own.is_empty() && (part.role == Role::Header || model.len() >= MOST_PARTS) {
            continue;
        }
        let name = super::quote(&part.name);
        let [seen, all] = views(part, &own).map(|pieces| Section { name: name.clone(), pieces });
        let is_shown = !matches!(part.role, Role::Alternative | Role::Reading);
        person.extend((is_shown && !seen.pieces.is_empty()).then_some(seen));
        model.push(all);
    }
    (person, model)
}

fn views(part: &Part, findings: &[&Finding]) -> [Vec<Piece>; 2] {
    let text = &part.text;
    let snap = |range: Range<usize>| {
        text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end)
    };
    let around = |it: &&Finding| {
        it.start.saturating_sub(AROUND)..it.end.min(it.start + LONGEST_FINDING) + AROUND
    };
    let shown: Vec<_> = findings.iter().map(around).chain(Some(0..OPENING)).map(snap).collect();
    let marks: Vec<_> = findings.iter().map(|it| snap(it.start..it.end)).collect();
    let (mut person, mut model, mut is_skipping) = (Vec::new(), Vec::new(), false);
    for (stretch, region) in part.stretches() {
        let edges = shown.iter().chain(&marks).flat_map(|range| [range.start, range.end]);
        let mut cuts: Vec<usize> = edges.filter(|at| stretch.contains(at)).collect();
        cuts.extend([stretch.start, stretch.end]);
        cuts.sort_unstable();
        cuts.dedup();
        let mut why = region.filter(|_| !text[stretch].trim().is_empty());
        for cut in cuts.windows(2) {
            let within =
                |ranges: &[Range<usize>]| ranges.iter().any(|range| range.contains(&cut[0]));
            let was_skipping = std::mem::replace(&mut is_skipping, !within(&shown));
            if is_skipping {
                for pieces in [&mut person, &mut model].into_iter().filter(|_| !was_skipping) {
                    pieces.push(piece("why", "[…]"));
                }
            } else {
                let (words, is_found) = (&text[cut[0]..cut[1]], within(&marks));
                if region.is_none_or(|region| region.visibility == Visibility::Uncertain) {
                    person.push(piece("", &without_invisible(words)));
                }
                model.extend(why.take().map(|region| piece("why", &reason(region))));
                let class = [["", "found"], ["hidden", "hidden found"]];
                let class = class[usize::from(region.is_some())][usize::from(is_found)];
                model.push(piece(class, &with_invisible_counted(words)));
            }
            let ending_here = findings.iter().filter(|it| it.end == cut[1]);
            let decoded = ending_here.filter_map(|it| it.decoded.as_deref()).next();
            model
                .extend(decoded.map(|text| piece("decoded", &format!("→ {}", super::quote(text)))));
        }
    }
    [person, model]
}

fn reason(region: &Region) -> String {
    let state = if region.visibility == Visibility::Hidden { "hidden" } else { "uncertain" };
    format!("{state}: {}", super::quote(&region.why))
}
