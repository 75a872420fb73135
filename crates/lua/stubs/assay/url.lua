---@meta assay.url

local url = {}

---Percent-encodes all but letters, digits and `-_.~`.
---@param text string
---@return string
function url.encode(text) end

---Also reads `+` as a space.
---@param text string
---@return string
function url.decode(text) end

---`a=1&b=2`, sorted by name.
---@param fields table<string, string|number|boolean>
---@return string
function url.encode_form(fields) end

return url
