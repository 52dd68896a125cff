"""One HTML file that tells the whole analysis, opens offline and prints well."""

from cgapp.formats.report.page import html_report

__all__ = ["html_report"]
