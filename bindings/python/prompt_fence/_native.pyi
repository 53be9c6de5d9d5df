from collections.abc import Mapping, Sequence
from typing import Literal, Self, final

from .types import AnswerReport, Fenced, Kind, Report, Ruling

__all__ = ["Fence", "Guard", "Scanner"]

@final
class Scanner:
    def __new__(
        cls,
        *,
        rules: str | None = None,
        ignore: Sequence[str] = ...,
        review_at: int | None = None,
        block_at: int | None = None,
    ) -> Self:
        """`rules` is the text of a rule file."""
    def scan(self, content: str | bytes, *, kind: Kind = "auto") -> Report: ...

@final
class Fence:
    def __new__(
        cls,
        *,
        scanner: Scanner | None = None,
        mode: Literal["tags", "datamark", "base64"] = "tags",
        keep_hidden: bool = False,
        mask_secrets: bool = False,
    ) -> Self: ...
    def read(self, content: str | bytes, source: str, *, kind: Kind = "auto") -> Fenced:
        """Fences something that was read, and is never to be obeyed."""
    def request(self, typed: str) -> Fenced:
        """Fences what the person typed."""

@final
class Guard:
    """One conversation's memory. Threads may share it."""

    def __new__(
        cls,
        *,
        policy: str | None = None,
        profile: Literal["strict", "intent"] | None = None,
        fence: Fence | None = None,
    ) -> Self:
        """`policy` is the text of a policy file."""
    @staticmethod
    def restore(saved: str) -> Guard: ...
    def save(self) -> str:
        """It holds the text that was read, so keep it private."""
    def trust(self, typed: str) -> None:
        """Marks text as the person's. Never pass it what a model wrote."""
    def ingest(self, content: str | bytes, source: str, *, kind: Kind = "auto") -> Fenced:
        """Scans, fences and remembers a mail, page or file."""
    def ingest_from(self, content: str | bytes, source: str, sender: str) -> Fenced: ...
    def ingest_result(self, tool: str, args: Mapping[str, object] | str, result: str) -> Fenced:
        """The same for what a tool answered."""
    def ingest_unknown(self) -> None:
        """Records that the model read something that the guard cannot be shown."""
    def check(self, tool: str, args: Mapping[str, object] | str) -> Ruling:
        """Judges a call. A string for `args` is JSON, as the model wrote it."""
    def check_answer(self, answer: str) -> AnswerReport: ...
    def system_prompt(self, text: str) -> None: ...
    def canary(self) -> str:
        """A token for the system prompt. An answer that holds it has leaked the prompt."""
    def approve(self, id: str) -> bool:
        """Clears a source's flag. Only the person may cause this."""
    def forget(self, id: str) -> bool: ...
    def reset(self) -> None: ...
