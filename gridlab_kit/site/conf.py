"""Sphinx's settings, for the pages and for the slides. Nothing here may load from a network."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

project = html_title = "gridlab"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx_revealjs"]
nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_space = False
myst_heading_anchors = 3
default_role = "code"
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
toc_object_entries_show_parents = "hide"
smartquotes = False  # the lessons quote exact texts
pygments_style, pygments_dark_style = "a11y-high-contrast-light", "a11y-high-contrast-dark"

html_theme = "furo"
html_static_path = revealjs_static_path = ["static"]
html_css_files, html_js_files = ["pages.css", "formulas.css"], ["pages.js"]
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_show_search_summary = False  # it fetches each page, which a browser refuses in a folder
html_math_renderer = "mathml"

revealjs_html_theme = "revealjs-simple"  # the default forbids zooming on a phone
revealjs_style_theme = "white"
revealjs_css_files = ["slides.css", "formulas.css"]
revealjs_script_conf = {
    "width": 1100,
    "height": 720,
    "hash": True,
    "slideNumber": "c/t",
    "transition": "none",
}


def _as_mathml(writer: HTML5Translator, node: nodes.Element) -> None:
    """Browsers draw MathML themselves, with no script or font to fetch."""
    is_block = isinstance(node, nodes.math_block)
    formula = convert(node.astext(), display="block" if is_block else "inline")
    formula = formula.replace("&#x029F5;", "&#x02216;")  # few fonts have its sign for "without"
    writer.body.append(f'<div class="formula">{formula}</div>' if is_block else formula)
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_as_mathml, None), (_as_mathml, None))
