"""The column layout of the network's features, shared by the torch model and the ONNX backends."""

from mpaa_core.rating.passages import COUNT_FEATURES
from mpaa_core.rating.scale import CONTENTS

# The content types that the encoder scores. Language comes from count features instead.
ENCODED_CONTENTS = CONTENTS[1:]

# Each encoded content type has one channel for each grade (at least PG, at least PG-13, R), then one channel
# for indirect evidence.
GRADES = 3
CHANNELS_PER_CONTENT = GRADES + 1
CHANNELS = len(ENCODED_CONTENTS) * CHANNELS_PER_CONTENT

# The factors that can raise a rating: each content type, and the lexical features ("themes").
RATING_FACTORS = (*CONTENTS, "themes")

# The script level has one attention head per channel, one per count feature, and one lexical head.
CONTENT_HEADS = slice(0, CHANNELS)
PROFANITY_HEADS = slice(CHANNELS, CHANNELS + len(COUNT_FEATURES))
LEXICAL_HEAD = CHANNELS + len(COUNT_FEATURES)
HEADS = LEXICAL_HEAD + 1
