"""Read LaTeX: `projects` joins the files of a document, and `prose` extracts its text."""
