import pytest

from mpaa_core.profanity import find_profanity


def is_sexual(line):
    (match,) = (match for match in find_profanity(line) if match.family == "f-word")
    return match.sexual


@pytest.mark.parametrize(
    "line",
    [
        "They fuck on the table.",
        "Did you fuck her?",
        "DID YOU FUCK HER?",
        "Did you f**k her?",
        "I want to fuck you.",
        "I’d fuck him.",
        "He fucked my wife.",
        "She fucked Owen.",
        "You fucked a farrier?",
        "We fucked once.",
        "Let's fuck.",
        "Are you fucking her?",
        "He's fucking my sister.",
        "They were fucking.",
        "They are fucking on the table in the bedroom.",
        "Who do I have to fuck to get a bucket?",
        "He's only a fuck buddy.",
        "She has fucked both of them.",
        "He fucked her step-sister.",
        "You'd better not fuck the bartender.",
        "They meant to sneak upstairs and fuck each other.",
        "She won't fuck me until the harvest is in.",
        "That farrier will fuck anything.",
        "We rowed out here to fuck, remember?",
        "Lighthouse keepers don't fuck.",
        "We've fucked before.",
        "The woman you fucked is at the door.",
        "I think about fucking her all night.",
        "They love fucking each other.",
        "The vicar was fucking my cousin.",
        "She lost the farm by fucking the gardener.",
        "How long has she been fucking Owen?",
        "So who are you fucking?",
        "The lodgers have started fucking.",
        "She came to church in fuck-me boots.",
    ],
)
def test_sexual_sense_is_detected(line):
    assert is_sexual(line)


@pytest.mark.parametrize(
    "line",
    [
        "Fuck you.",
        "Fuck him.",
        "Oh, fuck me.",
        "Fuck your mother.",
        "Go fuck yourself.",
        "He fucked us over.",
        "He fucked her over.",
        "You fucked Owen up.",
        "The bank fucked me.",
        "That fucked her chances.",
        "We're fucked.",
        "Are we fucked?",
        "Stop fucking with me.",
        "You want to fuck with her?",
        "I don't give a good fuck.",
        "What the fuck is a farrier?",
        "Tell those fucks a story.",
        "They were fucking...",
        "It's fucking him!",
        "Motherfucker.",
        "Go to hell and fuck your mother.",
        "Go fuck each other.",
        "I never said fuck her.",
        "Give me the keys, you fuck!",
        "Those rich fucks love women.",
        "You lonely fuck Owen warned me about.",
        "I hope to fuck the ferry waits.",
        "The gearbox is rusted to fuck.",
        "Apologise? Will I fuck!",
        "You're the one who fucked us.",
        "You're the one who fucked up the harvest.",
        "You fucked the wrong farrier.",
        "The bank is trying to fuck me.",
        "I'm gonna fuck",
        "I can't fuck...",
        "Don't ask me, ask fucking him!",
        "That is my fucking wife's tractor.",
        "Are you fucking Danish?",
        "You're fucking Einstein.",
        "We're fucking, like, doomed.",
    ],
)
def test_an_expletive_is_not_sexual(line):
    assert not is_sexual(line)


@pytest.mark.parametrize(
    "line",
    [
        "The barn is enormous and he runs to it.",
        "She is my wife and he is her brother.",
        "It is on the table in the bedroom.",
        "I waited with her all night.",
        "We were in bed when I saw him.",
        "He is her first husband.",
        "I want to blow my brains out.",
        "Did you call her last night?",
        "They talk to her sister.",
    ],
)
def test_intensifier_is_not_sexual_at_any_position(line):
    words = line.split()
    for index in range(len(words)):
        assert not is_sexual(" ".join([*words[:index], "fucking", *words[index:]])), index


def test_each_use_in_a_line_has_its_own_sense():
    assert [match.sexual for match in find_profanity("Fuck you, you fucked my wife.")] == [False, True]
