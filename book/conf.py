"""Sphinx's settings for the book. `python -m tools.book` puts them beside the pages."""

project = html_title = "ascendlab"
extensions = ["myst_nb", "tools.book_pages"]

nb_execution_mode = "off"  # The lessons are committed with their outputs.
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
highlight_language = "text"

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = ["search.js"]
html_copy_source = html_show_copyright = html_use_index = False
