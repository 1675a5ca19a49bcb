"""One way in and one way out for any table.

`read_table` and `read_chunks` give a `Table` whose cells are as the file has them. `texts`,
`yes_no`, `CellReader` and `LabelReader` interpret a column. `write_table` and `table_writer`
write data frames.
"""

import lazy_loader

# The names are listed in __init__.pyi, and each is imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
