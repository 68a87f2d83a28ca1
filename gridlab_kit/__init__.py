"""What an instructor runs: a course of one's own, handouts, grading and the website.

Students never need this package, and no handout carries it.
"""

from gridlab_kit.grading.batch import grade
from gridlab_kit.grading.runner import Grade
from gridlab_kit.handouts import stamp_in_place, write_handouts
from gridlab_kit.own_course import new_course

__all__ = ["Grade", "grade", "new_course", "stamp_in_place", "write_handouts"]
