---@meta _lib

local lib = {}

---The arguments of the call that started this run.
---@type table<string, any>
lib.args = {}

---@type neutron.Client
lib.client = {}

---The body of a call that succeeded. Raises the refusal of one that did not.
---@param body any
---@param status integer
---@return any body
function lib.must(body, status) end

---Sends the calls in one hop. Raises the first refusal, after all of them have run.
---@param calls neutron.Call[] At most 64.
---@return any[] bodies
function lib.batch(calls) end

---Raises a refusal.
---@param code string Such as `not_found`, `conflict` or `invalid_arguments`.
---@param message string What to do next.
function lib.fail(code, message) end

---Reads every page, passing each `next` back as `cursor`.
---@param path string
---@param key string The field that holds a page's list.
---@param query? table
---@return any[] joined
function lib.all(path, key, query) end

return lib
