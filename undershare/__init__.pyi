from .errors import UsageError as UsageError
from .forms.pricing import field_costs as field_costs
from .norms.service import NormsService as NormsService
from .norms.views import Post as Post
from .posts.reviewing import Ground as Ground
from .posts.reviewing import Objection as Objection
from .posts.reviewing import Review as Review
from .posts.reviewing import review as review
