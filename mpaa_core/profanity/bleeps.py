"""The placeholders that captions use for a censored word."""

import re

# "[beep]" and "[bleeping]" are excluded, since captions use them for electronic sounds.
BLEEP = re.compile(r"(?i)[\[(] ?(?:_{2,20}|\*{2,20}|bleep(?:ed)?|censored|expletive(?: deleted)?) ?[\])]")
