"""The one instruction language: a world's words, the grammar, `Request`, and the way back to a sentence."""

from gridlab.language._clauses import Clause as Clause, refusal as refusal
from gridlab.language._meaning import Meaning as Meaning, Step as Step
from gridlab.language._places import AbsentError as AbsentError, Place as Place
from gridlab.language._questions import (
    NEAREST as NEAREST,
    GuideQuestion as GuideQuestion,
    read_question as read_question,
)
from gridlab.language._reading import (
    interpret as interpret,
    is_understood as is_understood,
    read_place as read_place,
)
from gridlab.language._request import (
    MAX_INSTRUCTION_LENGTH as MAX_INSTRUCTION_LENGTH,
    Request,
    Stop,
    checked_instruction as checked_instruction,
    refuse_too_many as refuse_too_many,
)
from gridlab.language._restating import restating_faults as restating_faults
from gridlab.language._say import read_request as read_request, say
from gridlab.language._tokens import foreign_words as foreign_words, unknown_words as unknown_words
from gridlab.language._vocabulary import vocabulary_of as vocabulary_of

__all__ = ["Request", "Stop", "say"]
