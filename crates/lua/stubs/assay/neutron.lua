---@meta assay.neutron

---@alias neutron.Method "GET"|"POST"|"PUT"|"PATCH"|"DELETE"
---@alias neutron.Call { [1]: neutron.Method, [2]: string, [3]: table? }|{ tool: string, args: table? }

---A tool's dotted name, or the start of one. Call it with the route's ids, then the arguments.
---@class neutron.Name
---@field [string] neutron.Name
---@overload fun(...: any): any, integer

---A refused call gives the body `{error =, code =}`, and a status other than 200.
---@class neutron.Client
---@field [string] neutron.Name
local Client = {}

---@param method neutron.Method
---@param path string Canonical, and under `/api/`.
---@param body? table
---@return any body
---@return integer status
function Client:request(method, path, body) end

---@param name string
---@param args? table
---@return any body
---@return integer status
function Client:tool(name, args) end

---Sends the calls in one hop.
---@param calls neutron.Call[] At most 64.
---@return { body: any, status: integer }[]
function Client:batch(calls) end

local neutron = {}

---A client of this instance, as the run's caller.
---@return neutron.Client
function neutron.client() end

return neutron
