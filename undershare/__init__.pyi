from .pricing import field_costs as field_costs
from .reviewing import Objection as Objection
from .reviewing import Review as Review
from .reviewing import review as review
