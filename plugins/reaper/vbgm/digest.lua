-- A short text that changes when a value does, to tell later whether it has.

local json = require("vbgm.json")

-- The 64-bit FNV-1a hash.
local OFFSET_BASIS, PRIME = 0xcbf29ce484222325, 0x100000001b3

return function(value)
  local text, hash = type(value) == "string" and value or json.encode(value), OFFSET_BASIS
  for index = 1, #text do
    hash = (hash ~ text:byte(index)) * PRIME
  end
  return ("%016x"):format(hash)
end
