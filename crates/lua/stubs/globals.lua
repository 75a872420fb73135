---@meta

env = {}

---@param name "NEUTRON_URL"|"NEUTRON_TOKEN"|"NEUTRON_EXTRA_HEADERS"
---@return string? value The token's is a placeholder.
function env.get(name) end

json = {}

---Encodes as `null`, where nil would leave the key out. Parsing never gives it.
---@type lightuserdata
json.null = nil

---`null` becomes nil, and a list stays a list even when it is empty.
---@param text string
---@return any
function json.parse(text) end

---@param value any
---@return string
function json.encode(value) end

---Marks a table as a list, so that it encodes as `[]` when it is empty.
---@generic T: table
---@param items? T
---@return T
function json.array(items) end

---Marks a table as an object, even if its keys are 1, 2, 3.
---@generic T: table
---@param fields? T
---@return T
function json.object(fields) end

log = {}

---Prints a line that starts with `info: `.
---@param ... any
function log.info(...) end

---Prints a line that starts with `warn: `.
---@param ... any
function log.warn(...) end

---Prints a line that starts with `error: `. The run goes on.
---@param ... any
function log.error(...) end

---Seconds since 1970. It moves only while the script waits for a call.
---@return number
function time() end
