"""Posts from a platform's own export, or from a table."""

from undershare.posts.exports.post import REACH, Post
from undershare.posts.exports.source import PostSource, is_export, open_posts, survey
from undershare.posts.exports.table import Columns

__all__ = ["REACH", "Columns", "Post", "PostSource", "is_export", "open_posts", "survey"]
