from .forms.pricing import field_costs as field_costs
from .posts.reviewing import Objection as Objection
from .posts.reviewing import Review as Review
from .posts.reviewing import review as review
