"""Small pieces of a panel's HTML. All that comes from a user, a world or a model is escaped here."""

from gridlab._html import escape
from gridlab._jobs import Cancelled, Job
from gridlab._redaction import redact
from gridlab.errors import GridlabError

_INTERRUPT = "To stop, interrupt the kernel: Runtime > Interrupt execution on Colab, or Kernel > Interrupt."


def paragraph(text: str, kind: str = "hint") -> str:
    return f'<p class="gridlab-{kind}">{escape(text)}</p>'


def error_html(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        text = "Cancelled." if isinstance(error, Cancelled) else "Interrupted."
    else:
        text = str(error) if isinstance(error, GridlabError) else redact(f"{type(error).__name__}: {error}")
    return f'<p class="gridlab-error" role="alert"><b>⚠</b> {escape(text)}</p>'


def asking_html(job: Job) -> str:
    """While the kernel is busy, the style sheet counts the seconds."""
    if job.is_in_background:
        return paragraph(f"Asking {job.model}… {job.seconds:.0f} s", "status")
    clock = f'<span class="gridlab-clock" style="animation-delay:-{job.seconds:.0f}s"></span>'
    return f'<p class="gridlab-status">Asking {escape(job.model)}… {clock}</p>{paragraph(_INTERRUPT)}'


def folded(label: str, text: str) -> str:
    return f'<details><summary>{label}</summary><pre tabindex="0">{escape(text)}</pre></details>'
