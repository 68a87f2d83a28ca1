"""The one instruction language: a world's words, the grammar, `Request`, and the way back to a sentence."""

from gridlab.language.request import Request, Stop
from gridlab.language.saying import say
