"""The results. They are plain dictionaries, with the fields of `pf`'s JSON."""

from typing import Literal, NotRequired, TypedDict

Verdict = Literal["allow", "review", "block"]
Decision = Literal["allow", "confirm", "block"]
Severity = Literal["low", "medium", "high"]
Kind = Literal["auto", "email", "html", "text", "tools"]


class DecodeStep(TypedDict):
    encoding: str
    text: str


class Finding(TypedDict):
    """`start` and `end` count UTF-8 bytes in the text of the part `where`."""

    code: str
    rule: str
    severity: Severity
    where: str
    start: int
    end: int
    line: int
    column: int
    text: str
    hidden: bool
    obfuscated: bool
    why: NotRequired[str | None]
    decoded: NotRequired[str | None]
    steps: NotRequired[list[DecodeStep]]
    features: NotRequired[list[str]]


class Excused(Finding):
    reason: str


class Reason(TypedDict):
    code: str
    severity: Severity
    text: str


class Entity(TypedDict):
    kind: Literal["address", "link", "domain", "phone", "account"]
    value: str
    hidden: bool


class Unread(TypedDict):
    where: str
    reason: str


Email = TypedDict(
    "Email",
    {"from": str, "to": list[str], "subject": str, "date": str | None, "attachments": list[str]},
)


class Report(TypedDict):
    id: str
    verdict: Verdict
    score: int
    summary: str
    reasons: list[Reason]
    findings: list[Finding]
    excused: NotRequired[list[Excused]]
    entities: list[Entity]
    complete: bool
    unread: list[Unread]
    senders: list[str]
    email: Email | None


class Fenced(TypedDict):
    """Give the model `text`, and put `instructions` in the system prompt."""

    text: str
    instructions: str
    nonce: str
    scan: Report


class Flow(TypedDict):
    argument: str
    text: str
    source: str
    source_id: str
    where: str
    start: int
    end: int
    flagged: bool
    hidden: bool


class Ruling(TypedDict):
    """`reason` may quote the attacker. Show it to the person, and not to the model."""

    tool: str
    decision: Decision
    category: str
    rule: str
    reason: str
    flows: list[Flow]


class Concern(TypedDict):
    rule: str
    decision: Decision
    reason: str
    start: int
    end: int


class AnswerReport(TypedDict):
    decision: Decision
    concerns: list[Concern]
    links: list[Flow]
