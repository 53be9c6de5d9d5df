"""Find prompt injection, fence untrusted content, and gate an agent's tool calls."""

from ._native import Fence, Guard, Scanner
from .types import AnswerReport, Fenced, Finding, Report, Ruling

__all__ = [
    "AnswerReport",
    "Fence",
    "Fenced",
    "Finding",
    "Guard",
    "Report",
    "Ruling",
    "Scanner",
    "fence",
    "scan",
]

scan = Scanner().scan
fence = Fence().read
