"""`undershare audit`: what a body of posts reveals, as a page and as a table."""

from undershare.posts.audit.report import AuditSummary, write_report

__all__ = ["AuditSummary", "write_report"]
