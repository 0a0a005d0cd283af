"""Finding secrets in text, and putting a marker in their place.

Every pattern starts at a fixed word or at the start of a run, and its repeats are bounded or
possessive, so the time taken is linear in the text. General scanners were not used: their entropy
rules take commit hashes and UUIDs, which people want remembered.
"""

import base64
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from keepwell_tenants.imported_id import UUID4
from keepwell_tenants.secret import SECRET_PATTERN

MARKER = "[REDACTED:"


class Finding(NamedTuple):
    start: int
    stop: int
    kind: str


class _Rule(NamedTuple):
    kind: str
    pattern: re.Pattern[str]
    """The secret is the group `secret`, or else the whole match."""
    confirm: Callable[[re.Match[str]], bool] = bool


_TOKENS = {
    "keepwell_credential": rf"{SECRET_PATTERN}|(?<=/)(?i:{UUID4})(?=/(?:sse|mcp|memories)\b)",
    "aws_key": r"(?:AKIA|ABIA|ACCA|ASIA)[0-9A-Z]{16}(?![0-9A-Z])",
    "jwt": r"(?<!-)eyJ[A-Za-z0-9_-]{5,}+\.[A-Za-z0-9_-]{2,}+\.[A-Za-z0-9_-]*+",
    "github_token": r"gh[a-z]_[A-Za-z0-9]{36,}+|github_pat_[A-Za-z0-9_]{22,}+",
    "gitlab_token": r"glpat-[A-Za-z0-9_-]{20,}+",
    "slack_token": r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}+|hooks\.slack\.com/services/[\w/]{20,}+",
    "anthropic_key": r"sk-ant-[A-Za-z0-9_-]{20,}+",
    "openai_key": r"sk-(?:(?:proj|svcacct|admin|or)-[A-Za-z0-9_-]{20,}+|[A-Za-z0-9]{20,}+)",
    "google_key": r"(?:AIza|GOCSPX-|ya29\.)[A-Za-z0-9_-]{24,}+",
    "stripe_key": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+",
    "registry_token": r"(?:npm|hf)_[A-Za-z0-9]{30,}+|pypi-AgE[A-Za-z0-9_-]{40,}+",
}
# Not in the middle of a word, but `\n` in an escaped string and `%3D` in a URL may come before.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9][0-9A-F]))"
_TOKEN = re.compile(
    _START + "(?:{})".format("|".join(f"(?P<{kind}>{form})" for kind, form in _TOKENS.items()))
)

_LOGIN_WORD = r"pass(?:word|wd|phrase)|(?<![a-z])pwd|(?<=[_.-])pass"
_API_KEY = r"(?:api|access|secret|private|signing|encryption|master|admin|owner|account)[ _-]?key"
_NAME = rf"(?P<password>{_LOGIN_WORD})|(?P<api_key>{_API_KEY}(?:_base)?)|secret|token|credentials?"
_STAGE = r"(?:_?[0-9]{1,2}|_(?:prod(?:uction)?|stag(?:e|ing)|dev|test|live|old|new|backup|value))?"
_SPACE = r"[^\S\n\r]{0,20}+"
_ASSIGN = (
    rf"""(?:\\?["']|[`*]{{1,2}})?\]?{_SPACE}(?P<sign>:=|=>|=|:)\*{{0,2}}+{_SPACE}"""
    r"(?:\r?\n[ \t]{1,20}+(?=[^\s:]{1,200}+(?:\r?\n|$)))?"  # YAML may put it on the next line.
)
# An unquoted value ends at a space, or where the next `name=` of a list begins.
_VALUE = (
    r"""(?:(?P<quote>\\?["'`])(?=[^\n]{1,4096}?(?P=quote))|["'`]?+)"""
    r"""(?P<secret>(?(quote)(?:(?!(?P=quote))(?:\\.|[^\n])){1,4096}+"""
    r"""|(?:[^\s,;&]++|[,;&](?![\w.-]{1,40}+["']?[=:]))++))"""
)
_SECRET_NAME = re.compile(rf"(?:{_NAME}|authorization){_STAGE}$", re.IGNORECASE)

# A reference to a secret is no secret: $TOKEN, <your key>, os.environ["X"], ~/.ssh/id, ********.
_PLACEHOLDER = (
    r"\$\{?[A-Z_][A-Z0-9_]*+\}?$|\$[({]|\{\{|\{\w++\}$|<[\w -]++>?$|%\w++%$|\[REDACTED:|[*•.]++$"
)
_REFERENCE = re.compile(
    rf"{_PLACEHOLDER}|~?\.{{0,2}}/(?:Users|[a-z.][a-z0-9_.-]*+)/|[a-z]++://"
    r"""|[A-Za-z_.]++[(\[](?:$|["']|[A-Za-z_.]++$)|(?:self|os|process|env|config|settings|request)\."""
    r"|(?:string|Secret(?:Str|Bytes)|undefined|required|optional)$"
)
_EMAIL = re.compile(r"[\w.+-]++@[\w-]++\.[a-z.]++")
_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z]{1,13}+(?:['-][a-z]{1,13}+)*+")
_SENTENCE_GOES_ON = re.compile(r"[ \t](?!and\b|user)[a-z]")
_CLOSERS = ".,;:)]}\"'`"


def _is_value(match: re.Match[str]) -> bool:
    return not re.match(_PLACEHOLDER, match["secret"])


def _is_assigned_secret(match: re.Match[str]) -> bool:
    value = _secret_of(match)
    if len(value) < (6 if match["password"] else 8) or _REFERENCE.match(value):
        return False
    if match["quote"] or not _PLAIN_WORDS.fullmatch(value):
        return True
    # A plain word may be prose, as in "the secret: patience" or "password: stored in the vault".
    before = match.string[max(match.start() - 1, 0) : match.start()]
    if match["sign"] != ":" or before in ("_", "-", "."):
        return True
    goes_on = _SENTENCE_GOES_ON.match(match.string, match.end()) and value == match["secret"]
    return bool(match["password"] or match["api_key"]) and not goes_on


def _is_told_secret(match: re.Match[str]) -> bool:
    """In a sentence, only a value with both letters and digits or symbols is taken for one."""
    value = _secret_of(match)
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"[0-9@#$%^&*+=]|!.", value)
    ordinary = (
        _REFERENCE.match(value) or _EMAIL.fullmatch(value) or re.fullmatch(r"\d++-[a-z]++", value)
    )
    return len(value) >= 8 and bool(mixed or match["quote"]) and not ordinary


def _follows_curl(match: re.Match[str]) -> bool:
    return "curl" in match.string[max(match.start() - 300, 0) : match.start()] and _is_value(match)


def _is_basic_auth(match: re.Match[str]) -> bool:
    try:
        pair = base64.b64decode(match["secret"].rstrip("=") + "==").decode()
    except ValueError:
        return False
    return ":" in pair and pair.isprintable()


def _rule(kind: str, form: str, confirm: Callable[[re.Match[str]], bool] = bool) -> _Rule:
    return _Rule(kind, re.compile(form, re.IGNORECASE), confirm)


_COOKIE_VALUE = r"""=(?:"[^\s;"]*+"|[^\s;"']*+)"""
_RULES = [
    _rule(
        "pem_block",
        r"-----BEGIN [A-Z0-9 ]{1,40}+-----"
        r"(?:(?:[^-]++|-(?!----(?:BEGIN|END) ))*+-----END [A-Z0-9 ]{1,40}+-----"
        # Cut off before its end: every line that could belong to it.
        r"|(?:(?:\s|\\[nr])*+(?:[A-Z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): \S++))++)",
    ),
    _rule(
        "url_password",
        r"://[^\s:/\[]{0,256}+:(?!\d{2,5}+(?:\?|/@|/[^\s@/?]{0,200}+[/?]))"  # Not a port.
        r"(?P<secret>[^\s?,\"']{1,256}|[^\s@]{1,256}+)(?<!/)@(?=[\w\[])",
        _is_value,
    ),
    _rule(
        "bearer_token",
        r"\bbearer[ \t]{1,8}+(?P<secret>[A-Z0-9._~+/=-]{20,}+)",
        lambda match: (
            not re.fullmatch(
                r"[a-z]{1,15}(?:-[a-z]{1,15})++|[A-Z]++(?:_[A-Z]++)++", _secret_of(match)
            )
        ),
    ),
    _rule("basic_auth", r"\bbasic[ \t]{1,8}+(?P<secret>[A-Z0-9+/]{4,}+={0,2})", _is_basic_auth),
    _rule(
        "basic_auth",
        r" (?:-u|--user)[ =]['\"]?[\w.@-]{1,128}+:(?!\d++\s)(?P<secret>[^\s'\"]{6,}+)",
        _follows_curl,
    ),
    _rule(
        "cookie",
        r"""\bcookie["']?:[ \t]{0,8}+["']?"""
        rf"""(?P<secret>[\w.-]{{1,128}}+{_COOKIE_VALUE}"""
        rf"""(?:; ?+[\w.-]{{1,128}}+(?:{_COOKIE_VALUE})?+)*+)""",
    ),
    _rule("assignment", rf"(?:{_NAME}){_STAGE}{_ASSIGN}{_VALUE}", _is_assigned_secret),
    _rule("assignment", rf"<(?:{_NAME})>(?P<secret>[^<\n]{{6,4096}}+)</", _is_value),
    _rule(
        "assignment",
        rf"(?:(?:{_NAME})(?: (?:for|of|to|on)(?: [\w.'-]{{1,40}}+){{1,4}}?)? (?:is|was):?"
        rf"(?: now)?|--(?:password|token|api-key|secret)) {_VALUE}",
        _is_told_secret,
    ),
    _rule(
        "hex_secret",
        rf"(?:(?:(?<!cache )key|auth|salt){_ASSIGN}|(?:secret|token|{_API_KEY}) )"
        r"[\"']?(?P<secret>[0-9a-f]{32,}+)\b",
    ),
]


def find_secrets(text: str) -> list[Finding]:
    """In order, and without overlaps: secrets that overlap become one."""
    merged: list[Finding] = []
    for found in sorted(_findings(text), key=lambda each: each.start):
        if merged and found.start < merged[-1].stop:
            merged[-1] = merged[-1]._replace(stop=max(merged[-1].stop, found.stop))
        else:
            merged.append(found)
    return merged


def names_a_secret(name: str, value: str) -> bool:
    """For a pair that is not written as text, such as {"password": "…"} in metadata."""
    return len(value) >= 6 and bool(_SECRET_NAME.search(name[-40:])) and not _REFERENCE.match(value)


def _findings(text: str) -> Iterator[Finding]:
    for match in _TOKEN.finditer(text):
        yield Finding(*match.span(), str(match.lastgroup))
    for kind, pattern, confirm in _RULES:
        for match in filter(confirm, pattern.finditer(text)):
            if "secret" not in pattern.groupindex:
                yield Finding(*match.span(), kind)
                continue
            start = match.start("secret")
            yield Finding(start, start + len(_secret_of(match)), _named(kind, match))


def _named(kind: str, match: re.Match[str]) -> str:
    if kind != "assignment":
        return kind
    return next((name for name in ("password", "api_key") if match[name]), "secret")


def _secret_of(match: re.Match[str]) -> str:
    """Without the punctuation that follows an unquoted value."""
    bare = "quote" in match.re.groupindex and not match["quote"]
    return match["secret"].rstrip(_CLOSERS) if bare else match["secret"]
