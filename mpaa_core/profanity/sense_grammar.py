"""Grammar patterns for the clause around an F-word. They feed and constrain the sense classifier."""

import re
from functools import cache

# The patterns read one clause in lower case. The F-word is written as its form, such as <ed>, a name just
# after it as <name>. The clause ends in a full stop, a comma, an ellipsis (trailing off) or nothing.
_WOMAN = "wife|girlfriend|sister|daughter|mom|mum|mother|mistress|secretary|niece"
_MAN = "husband|boyfriend|brother|dad|father|son"
# A possessive.
_POSS = r"(?:my|your|his|her|our|their|\w+'s)"
# A determiner.
_DET = rf"(?:{_POSS}|an?|the|that|this|some|another|every|any|those|these|one)"
PEOPLE = (
    f"(?:{_WOMAN}|{_MAN}|mama|momma|daddy|aunt|uncle|cousin|girl|woman|chick|lady|broad|fiancee?|ex|lover"
    "|hooker|whore|slut|prostitute|stripper|waitress|actress|virgin|cheerleader|babysitter|nanny|maid|nurse"
    "|teacher|professor|student|patient|intern|assistant|neighbou?r|roommate|stranger|blonde|model|waiter"
    "|bartender|gardener|instructor|trainer|corpse|goat|dog|pussy|cunt)s?|bitch(?:es)?|women|wives|ladies"
    "|sheep"
)
# A noun for a man is ambiguous, since the verb can mean "cheat": "you fucked the wrong guy".
_PARTNER = (
    rf"(?:(?:all )?{_DET} (?:(?!(?:you|and|of|for|to) )[\w'-]+[ -]){{0,2}}(?:{PEOPLE})"
    r"|(?:(?:some|other|older|young(?:er)?|little|married|many|more|no|two|a lot of) ){0,2}"
    rf"(?:{PEOPLE}|men|guys?|boys|dudes?)|{_POSS} (?:best |\w+'s )?friends?|each other|one another)(?!')"
)
# The "spoil" sense takes a definite object ("the deal"), so "a" or "another" usually precedes a partner.
_A_STRANGER = (
    r"(?:an?|another) (?!lot|bit|good|great|perfect|whole|thing|deal|job|chance|plan|million|minute|second)"
    r"\w+\b(?!'s (?!wife|girl))"
)
_MANNER = (
    r"(?:last night|tonight|all night|from behind|doggy|silly|senseless|raw|for (?:money|hours|free)"
    r"|like (?:\w+ )?(?:rabbits|bunnies|animals?)|(?:\w+ ){1,3}times a (?:night|day|week)"
    r"|(?:in|up) (?:\w+ ){0,2}(?:ass|arse|butt|mouth|bed|bedroom|bathroom|room|shower|closet|car|back ?seat)"
    rf"|(?:on|against) {_DET} (?:[\w']+ )?(?:bed|table|desk|floor|couch|sofa|counter|wall)"
    rf"|with {_DET} (?:\w+ )?(?:dick|cock|penis|dildo|tongue))"
)
_STOP = r"(?= ?\.$)"
# Words that can follow a verb which is complete, and cannot begin its object.
_NEXT = (
    r"(?:and|or|but|in|on|at|for|if|when|while|before|after|because|'?cause|again|yet|too|once|twice|first"
    r"|now|then|later|right (?:now|here|there)|last night|tonight|tomorrow|anymore|no more|till|until|like"
    r"|a lot|all the time|anyway|instead)\b"
)
_PAUSE = rf"(?= ?[.,]?$| {_NEXT})"
# "Her" is the partner in "fucked her again", but not in "fucked her chances".
_HIM_OR_HER = rf"(?:him|her(?:{_PAUSE}|(?=…)| (?:so|hard|good|every|all|with|from|to|the|an?|i|you)\b))"
_SOMEONE = r"(?:some(?:one|body)|(?:any|every)(?:one|body) else|(?:any|all|one|both) of (?:them|'?em)|<name>)"
_OBJECT = f"(?:{_HIM_OR_HER}|{_PARTNER}|{_A_STRANGER}|{_SOMEONE}(?!')|who{_STOP}|wh(?:o|ich|om)ever)"
_ADVERB = (
    "(?:(?:just|ever|never|still|even|already|also|always|almost|not|both|two|all|go"
    "|(?:real|actual|on|final|probab|total|definite|near|secret|glad)ly) ){0,2}"
)
_DESIRE = (
    r"(?:wanna|(?:wants?|wanted|wantin[g']?|[li]ikes?|loves?|dying|used|how|paid|pay|refused?) to"
    r"|(?:want|wants|wanted|ask|asked|pay|paid|beg|begged) \w+ to"
    rf"|let (?:me|him|her|you|an? \w+)) {_ADVERB}"
)
_AUXILIARY = r"(?:to|wanna|gonna|gotta|\w+'d|\w+'ll|\w+n't|would|could|can|will|should|might|rather|better)"
# Without one of these before it, the bare verb is a curse: "fuck him", "so fuck your mother".
_SUBJECT = (
    rf"(?:i|you|we|they|s?he|who|{_AUXILIARY}|(?:did|does|didn't|would|can) \w+|let alone"
    r"|(?:let|make|made|watch|watched) (?:me|him|her|them|an? \w+|some\w+(?: else)?)"
    rf"|{_AUXILIARY} (?:(?!fuck|say|tell|hell)[\w']+ ){{1,5}}(?:and|or)(?: then)?) {_ADVERB}"
)
_VERB = rf"(?:<(?:ed|s)>|{_SUBJECT}<base>)"
_COUPLE = "(?:we|they|you guys|you two|people|lovers)"
_PERSON = "(?:i|you|we|they|he|she|who)"
_IS = (
    rf"(?:{_PERSON}(?:'s|'re|'m| am| is| are| was| were)|been|be|(?:{PEOPLE}|man|guy) (?:is|was)"
    rf"|(?:are|were|is|was) {_PERSON}) {_ADVERB}"
)
_BEGINS = "(?:stop|start|keep|quit|like|love|enjoy|finish)(?:s|d|p?ed)?"

_SEXUAL = (
    # Compounds and nouns.
    r"(?:finger|tit|titty|face|throat|hate|pity|mercy|charity|grudge|sport|dry|tongue|fist)-?<(?:base|ed|s)>",
    r"(?:butt|ass)-?<(?:ed|s)>|\w*-?<able>|(?:finger|pity|mercy|charity|sympathy|grudge) <base>",
    r"<base>[ -]?(?:budd(?:y|ies)|pad|toy|doll|fest|film|flick|book|magazine|me (?:pump|shoe|boot|heel))s?",
    r"(?<!give )(?<!gives )(?:an?|the|\w+'s) (?:good|great|greatest|best|quick|lousy|easy|better) <base>",
    # A verb with a partner. "Me" and "you" also occur in the "cheat" sense, so they need more context.
    rf"{_VERB} {_OBJECT}|(?:and|or) <base> each other",
    rf"(?:{_VERB}|{_IS}<ing>(?= (?:me|you|him|her) )) (?:(?:me|you|him|her|them|'em) )?{_MANNER}",
    rf"{_VERB} (?:me|you) (?:(?:so|real|really|extra) )?hard",
    rf"{_VERB} the (?:living )?(?:shit|hell) out(?: of|ta) (?:me|you|her|{_OBJECT})",
    rf"(?:while|the night|the way|time|as) {_PERSON} <(?:base|ed|s)> (?:me|you|her)",
    rf"{_DESIRE}<base>(?:{_PAUSE}| (?:me|you|ya|them|'em|(?:some|any)(?:one|body|thing)|th(?:at|is) guy)\b)",
    rf"(?:(?:\w+'d|would(?:n't)?(?: you)?|won't|have to|(?:did|can) (?:s?he|i)|never \w+ to) {_ADVERB}"
    rf"|come (?:and |on and )?|please )<base> (?:me|you)(?! like that){_PAUSE}",
    rf"(?:\w+'d|would|\w+'ll|will) {_ADVERB}<base> anything",
    rf"(?:<(?:base|ed|s)>|{_IS}<ing>) {_POSS} brains out",
    r"<base> me (?:harder|hard|faster|from behind|like you)",
    # A verb with no object, or with the partner before it. A subtitle can break off before "up", so where
    # the subject is one person the sentence has to end or go on.
    rf"(?:{_COUPLE}(?:'ve| have)?|let's|(?:see|watch|hear|at) (?:us|them|me)) {_ADVERB}<(?:base|ed)>{_PAUSE}",
    rf"(?:{_AUXILIARY}|i|can {_PERSON}|d(?:o|id) (?:you|we|they)) {_ADVERB}<base>(?: ?[.,]$| {_NEXT})",
    rf"(?:(?:i|you)(?:'ve)?|s?he) (?:ever|never) <ed>{_PAUSE}|have you {_ADVERB}<ed>{_STOP}",
    rf"(?:who|whoever|{PEOPLE}|guys?|people|one) (?:that )?(?!you <base>)(?:i|you|s?he)(?:'ve)? {_ADVERB}"
    rf"<(?:base|ed|s)>(?:{_PAUSE}| (?:is|was|are|were|will|last|the other)\b)",
    rf"(?:s?he|who) {_ADVERB}<s>{_PAUSE}|(?:and|or) (?:\w+ )?<base> like (?!that|hell|crazy|mad)\w+",
    rf"(?:suck|eat|drink|fight|kiss|sleep|go (?:\w+ ){{1,3}}) ?(?:and|or) <base>{_PAUSE}",
    rf"(?:wanna|(?:need|needs|want|wants|wanted|wanting|like|love) to) (?:get|be) <ed>(?:{_PAUSE}| by)",
    # The -ing form is nearly always an intensifier. But an intensifier is adjacent to its noun ("my fucking
    # wife"), so before "my wife" or "her" the word is a verb.
    rf"<ing> (?:(?={_DET} |each |one ){_PARTNER}|{_HIM_OR_HER}|some(?:one|body)(?: else|{_STOP}))",
    r"(?:been|(?:i|you|she) (?:was|were)|(?:are|were) you|(?:is|was) s?he|starts?) <ing> <name>(?!')",
    rf"(?:{_COUPLE}(?:'re|'ve been| are| were)|(?:are|were) {_COUPLE}|{_BEGINS}|about) {_ADVERB}<ing>{_STOP}",
    rf"(?:who|one|girl|woman|guy) (?:(?:are|is|was) )?{_PERSON}(?:'s|'re|'m| was| were| been)? <ing>{_STOP}",
    rf"{_BEGINS} <ing> (?:me|you){_PAUSE}|<ing> (?:like (?:rabbits|bunnies)|and (?!fuck)\w+ing)",
)

_OTHER_SENSES = (
    # To meddle, to spoil, to cheat, to leave.
    r">[ -](?:with|wit|it|on (?:me|you|us))\b",
    r">[ -](?:(?!and |or )[\w'<>]+ ){0,3}?"
    r"(?:up(?! the (?:ass|arse|butt)| against)|over(?! the| an? )|off|around|out of (?:an?|the|\d))\b",
    r"> the wrong\b|\b(?:try|trying|tried) to <base> us\b|> her (?:chances?|life|plans?|career)\b",
    r"\b(?:bank|company|government|system|studio|city|law)s? (?:[\w']+ ){0,3}<\w+> (?:me|you|us)\b",
    # A curse, and a clause that breaks off before its particle.
    r"(?:^ ?go|go to hell and) <base> (?:each other|(?:your|them)sel|your m[ou])",
    r"\bi(?:'m gonna|'ll| can't) <base>…?$",
    # The passive that means "doomed".
    r"(?:\b(?:am|is|are|was|were|(?<!to )be|so|totally|completely)|'re|'m) "
    r"(?:we |they |you |both |all |really )*<ed>",
    # Insults and oaths.
    r"\bg(?:ives?|ave) an? (?:[\w']+ )?<base>|\b(?:and|but|so) <ing> (?:i|s?he|we|they) ",
    r"\b(?:the|an?|those|these|dumb|stupid|sick|fat|little|old) <(?:ed|s)>",
    r"^ ?you (?!ever|never|can|gonna|wanna|really|actually|only)\w+ly <base>|\b(?:hope|swear) to <base>",
    # "Hope to fuck", "scared to fuck", and the British denial "will I fuck!"
    r"\b(?:hope|wish|swear|honest|get|go|gone|shot|blown|beat|all|(?!want|need|lik|lov|us|suppos|refus)\w+ed)"
    rf" to <base>{_PAUSE}",
    rf"\b(?:am|do|did|will|have) i <base>{_STOP}|\bsa(?:y|ys|id) <base>",
    # An intensifier in a noun phrase, on a stressed pronoun, or in a sentence that says who someone is.
    r"\b(?:my|your|his|our|their|an?|the) <ing>",
    r"\b(?:(?:ask|call|tell|kill|blame)(?:s|e?d)?|saw|told|get|at|with|to) <ing> (?:him|her)",
    rf"\b(?:(?:it|that|this|here|there|where)(?:'s| is| was)|(?:is|was) (?:it|that|this)) {_ADVERB}<ing>",
    rf"\bshe(?:'s| is| was) <ing> {_POSS} (?:\w+ )?(?:{_WOMAN})",
    rf"\bhe(?:'s| is| was) <ing> {_POSS} (?:\w+ )?(?:{_MAN})",
)
_FORMS = {"able": "able$", "ing": "(?:ing|n)$", "ed": "d$", "s": "[k*]s$", "base": "(?:k|[^a-z])$"}
_STEM = re.compile(r"f(?:u|c?k|[^a-z])")
_CLAUSE_BREAK = re.compile(r"[.!?;:,()\[\]\"“”…]|--| - ")
_STOPS = {"…": re.compile(r"\. ?\.|…|--"), ".": re.compile(r"[.!?]"), ",": re.compile(",")}
_NAME = re.compile(
    r"^ (?!(?:The|You|Me|Us|It|This|That|My|Your|Up|Off|Over|With|God|Jesus|Christmas|\w+(?:day|ish|ese|ican)"
    r"|French|German|Italian|Russian|Catholic)\b)[A-Z][a-z]+\b"
)


def mask_f_word(word: str) -> str | None:
    """Replace the stem and suffix of a normalized F-word with its form: "hate-fucked" is "hate-<ed>".

    Returns None for forms that are never a verb, such as "fucker".
    """
    form = next((name for name, suffix in _FORMS.items() if re.search(suffix, word)), None)
    stem = _STEM.search(word)
    return f"{word[: stem.start()]}<{form}>" if form and stem else None


def match_grammar(masked_word: str, before: str, after: str) -> tuple[bool, bool]:
    """Return whether the clause matches a sexual pattern, and whether it matches a non-sexual pattern."""
    prefix, suffix = _CLAUSE_BREAK.split(before)[-1], _CLAUSE_BREAK.split(after)[0]
    stop = next((mark for mark, pattern in _STOPS.items() if pattern.match(after, len(suffix))), "")
    clause = f"{prefix}{masked_word}{_NAME.sub(' <name>', suffix)}{stop}".lower()
    sexual_pattern, other_pattern = _compile_patterns()
    return bool(sexual_pattern.search(clause)), bool(other_pattern.search(clause))


@cache
def _compile_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Compile lazily, since many scripts have no F-word."""
    return re.compile(rf"(?<![\w'])(?:{'|'.join(_SEXUAL)})(?!\w)"), re.compile("|".join(_OTHER_SENSES))
