"""Detects whether a word in an action line is displayed as text: in a title card, a sign or a message."""

import re

_WINDOW = 240  # characters before the word
_LABEL = (
    r"super(?:s|imposed?|imposition)?|(?:sub|inter)?titles?|title card|card|chyron|captions?|legend|graphic"
    r"|lower third|crawl|on[- ]?screen|text|insert"
)
_SURFACE = (
    r"signs?|signpost|banners?|placards?|posters?|billboards?|marquee|plaque|graffiti|tattoo(?:s|ed)?|stickers?"
    r"|(?:t-?|sweat)?shirts?|(?:door)?mat|mugs?|badge|label|headlines?|captions?|(?:sub)?titles?|cards?"
    r"|screen|monitor|display|phone|texts?|(?:text )?messages?|e-?mails?|tweets?|comments?|note|post-it"
    r"|(?:black|white|chalk)board|letters|lettering|(?:license )?plate"
)
_WRITING_VERB = (
    r"reads?|reading|writes?|writing|written|types?|typing|typed|texting|spells?(?: out)?|spelling"
    r"|(?:scrawl|scribbl|spray[- ]?paint|paint|carv|etch|engrav|scratch|print|stencill?|embroider|emblazon"
    r"|inscrib)(?:e?s|ed|ing)"
)
_DISPLAY = re.compile(rf"(?i)\b(?:{_SURFACE}|{_WRITING_VERB})\b")
_LEADING_LABEL = re.compile(rf"(?i)(?:^|[.!?] )(?:{_LABEL})\b[^:.!?]{{0,40}}(?::| -{{1,2}} |—)")
_SHOT = re.compile(rf"(?:INSERT|SUPER\w*|(?:CLOSE |ANGLE )?ON)\b.*\b(?i:{_SURFACE})\W*|(?:{_LABEL.upper()})")
_SIMILE = re.compile(r"(?i)\b(?:look|face|expression|eyes|smile|tone|mouths?|thinks?|as if|as though)\b")
_OPEN_QUOTE = re.compile(r"""(?<![\w.,!?])(?:["“][^\s"”][^"“”]*|["“]|['‘](?:[^'‘’]|(?<=\w)['’](?=\w))*)$""")
_CAPITALS = re.compile(r"(?<![A-Za-z])[A-Z][^a-z]*$|$")
_SENTENCE_BREAK = re.compile(r"[.!?][\"”]? ")
_AFTER_QUOTE = re.compile(r'[^"”]*(?<![.!?])["”]([^.!?]*)')
_READS = re.compile(r"(?i)\b(?:reads?|reading|says?|saying)\W*$")


def is_on_screen(text: str, start: int, end: int, previous_text: str = "") -> bool:
    """Return whether `text[start:end]` is displayed. `previous_text` is the non-dialogue text above it."""
    before = text[max(0, start - _WINDOW) : start]
    is_uppercase = text[start:end].isupper()
    # Displayed words are set off by quotation marks or capitals, or else follow a colon.
    span = _OPEN_QUOTE.search(before) or (_CAPITALS.search(before) if is_uppercase else None)
    if label := _LEADING_LABEL.search(before):
        # Description may follow a closed quotation in the same paragraph.
        return bool(span) or not re.search('["”]', before[label.end() :])
    is_set_off = span or (previous_text.endswith(":") and len(text) <= _WINDOW / 2)
    if start <= _WINDOW and is_set_off and _introduces_display(previous_text):
        return True
    introduction = _SENTENCE_BREAK.split(before[: span.start()] if span else before)[-1]
    if span and is_uppercase and ":" in span[0]:
        introduction += span[0].rpartition(":")[0]
    elif not span:
        introduction = introduction.rpartition(":")[0]
        if not _READS.search(introduction):
            return False
    elif continuation := _AFTER_QUOTE.match(text[end : end + _WINDOW]):
        introduction += f" {continuation[1]}"
    return bool(_DISPLAY.search(introduction)) and not _SIMILE.search(introduction)


def _introduces_display(text: str) -> bool:
    """Return whether the paragraph `text` announces that the next paragraph is displayed."""
    sentence = _SENTENCE_BREAK.split(text[-_WINDOW:])[-1]
    if not sentence.endswith((":", "--", "—", "...", "…")):
        return sentence.isupper() and bool(_SHOT.fullmatch(sentence))
    is_label = bool(_LEADING_LABEL.fullmatch(sentence))
    has_display = bool(_DISPLAY.search(sentence)) and not _SIMILE.search(sentence)
    return is_label or (has_display and (sentence.endswith(":") or bool(_READS.search(sentence))))
