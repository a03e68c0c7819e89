"""Findings: what went wrong, at the learner's line. Data first, then text or HTML."""

from ascendlab.findings.finding import Finding, Place, Severity
from ascendlab.findings.render import show, to_html, to_text

__all__ = ["Finding", "Place", "Severity", "show", "to_html", "to_text"]
