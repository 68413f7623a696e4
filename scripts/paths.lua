--- Ready-made motions for a part's `path`.
local paths = {}

return paths
