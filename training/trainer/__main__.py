"""Trains the sieve and the encoder, and writes their weights into the repository."""

import argparse
from pathlib import Path

import torch

from . import base, linear, measure, texts, windows
from .examples import Examples
from .export import export_encoder, export_sieve
from .fit_encoder import Plan, fit_encoder
from .network import Encoder

# Together these keep the weights under 35 MB.
DEPTH, PIECES = 6, 90_000
STEPS = 2500
ON_A_CPU = Plan(batch=64, group=11, rate=1e-4, dropout=0)
ON_A_GPU = Plan(batch=192, group=256, rate=1e-4, dropout=0.1)


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("trainer", description=__doc__)
    add = parser.add_argument
    add("--corpus", type=Path, required=True, help="the folder of outside data")
    add("--documents", type=Path, help="a folder of manuals and Rust code, taken as honest")
    add("--out", type=Path, default=texts.TRAINING.parent, help="in place of the repository")
    add("--steps", type=int, default=STEPS, help="for the encoder (default: %(default)s)")
    add("--hold-out", nargs="+", default=[], metavar="FAMILY", help="measure on it, untrained")
    add("--mistakes", type=int, default=0, metavar="N", help="list the worst held-out ones")
    add("--seed", type=int, default=0)
    return parser.parse_args()


def main() -> None:
    args = options()
    torch.manual_seed(args.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    sources = [*texts.own_examples(), *texts.corpus(args.corpus)]
    sources += texts.documents(args.documents) if args.documents else []
    if unknown := set(args.hold_out) - {it.family for it in sources}:
        raise SystemExit(f"there is no family {', '.join(sorted(unknown))}")
    passages = list(texts.passages(sources))
    vocabulary, weights = base.prepare(passages, PIECES)
    cuts = windows.cut(passages, vocabulary)
    held = [it for it in cuts if measure.is_held_out(it.passage, args.hold_out)]
    kept = [it for it in cuts if not measure.is_held_out(it.passage, args.hold_out)]

    sieve = linear.fit([it.passage for it in kept])
    encoder = fit_encoder(
        Encoder(weights, DEPTH).to(device),
        Examples(kept, vocabulary, sieve, args.seed),
        ON_A_GPU if device.type == "cuda" else ON_A_CPU,
        (step / args.steps for step in range(args.steps)),
    )
    judged = measure.judge(encoder, sieve, held)
    thresholds = measure.calibrate(judged)
    print(measure.report(judged, thresholds), measure.mistakes(judged, args.mistakes), sep="\n")

    export_encoder(encoder, weights, vocabulary, thresholds, args.out / "encoder/model")
    # The sieve is cheap enough to fit again, on what was held out too.
    export_sieve(linear.fit(passages), args.out / "src/detect/model/sieve")


if __name__ == "__main__":
    main()
