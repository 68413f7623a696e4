std = "lua54"
exclude_files = { "target", "web/node_modules" }
max_line_length = false -- stylua sets the width

-- `kugi.state` is the one field that a level writes to.
read_globals = { kugi = { other_fields = true, fields = { state = { read_only = false, other_fields = true } } } }

files["scripts/types"] = { globals = { "kugi" }, ignore = { "212", "241" } } -- declarations only
