"""Findings: what went wrong, at the learner's line. Data first, then text or HTML."""

from ascendlab.findings.finding import Finding, Place
from ascendlab.findings.finding import Severity as Severity
from ascendlab.findings.finding import first_error as first_error
from ascendlab.findings.render import show as show
from ascendlab.findings.render import to_html as to_html
from ascendlab.findings.render import to_text as to_text

__all__ = ["Finding", "Place"]
