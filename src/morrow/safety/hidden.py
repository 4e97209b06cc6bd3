"""Characters that a reader cannot see: finding them, and making them visible."""

import re

# Unicode's default-ignorable characters, and the controls other than tab and newline. A carriage return
# before a newline is only a Windows line end.
INVISIBLE = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    r"\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff](?!(?<=\r)\n)"
)


def reveal(text: str) -> str:
    """`text` with each hidden character written out, as in `<U+200B>`."""
    return re.sub(INVISIBLE, lambda match: f"<U+{ord(match[0]):04X}>", text)
