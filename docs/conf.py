"""Sphinx's settings. Build the site with ``sphinx-build --fail-on-warning docs build/site``."""

import emofast

project = "emofast"
release = emofast.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_heading_anchors = 3  # links to headings are spelt as in plain Markdown

default_role = "py:obj"  # `name` is code, and a link if the name is in the reference
smartquotes = False  # a default such as "english" must be fit to copy
strip_signature_backslash = True  # keeps the last character of names such as vocabulary_
autodoc_default_options = {"members": True}
autodoc_inherit_docstrings = False  # scikit-learn's refer to its own site
autodoc_typehints = "none"  # the docstrings give the types in words
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]  # one entry may name several
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"emofast {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_copyright = False
html_copy_source = False


def skip_routing_methods(app, what, name, member, skip, options):
    """scikit-learn adds a set_*_request method to each estimator, with links into its own site."""
    return True if name.startswith("set_") and name.endswith("_request") else None


def setup(app):
    app.connect("autodoc-skip-member", skip_routing_methods)
