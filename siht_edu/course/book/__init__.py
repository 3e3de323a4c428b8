"""The online book: the parts from which `course.export` makes a site of the notebooks.

running     runs a notebook in a kernel, or finds its outputs in the cache
watching    in that kernel, notes the labs and figures; `stacking` lays them out for a phone
filming     takes the frames of each lab; `shots` chooses their settings
pages       turns cells and outputs into HTML; `links` gathers the files that it points to
generator   has Sphinx add the contents, the theme and a search of the text's `passages`
runtime     packs Python for the browser, where `marking` checks answers with `plain_numba`
publishing  moves the finished site into its folder
"""
