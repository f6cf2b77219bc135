-- The JSON of the helper's job and status files.

local json = {}

-- Old projects can hold names in other encodings, and JSON must be UTF-8.
local function valid_utf8(text)
  local length, bad = utf8.len(text)
  while not length do
    text = text:sub(1, bad - 1) .. "\u{FFFD}" .. text:sub(bad + 1)
    length, bad = utf8.len(text)
  end
  return text
end

local function quoted(text)
  local escaped = valid_utf8(text):gsub('[\0-\31"\\]', function(character)
    return ("\\u%04x"):format(character:byte())
  end)
  return '"' .. escaped .. '"'
end

-- An empty table becomes an array.
function json.encode(value)
  if type(value) == "string" then
    return quoted(value)
  elseif math.type(value) == "float" then
    return ("%.17g"):format(value)
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local members = {}
  if value[1] ~= nil or next(value) == nil then
    for index, member in ipairs(value) do
      members[index] = json.encode(member)
    end
    return "[" .. table.concat(members, ",") .. "]"
  end
  for key, member in pairs(value) do
    members[#members + 1] = quoted(key) .. ":" .. json.encode(member)
  end
  table.sort(members)
  return "{" .. table.concat(members, ",") .. "}"
end

-- The readers take the text and a position, and return a value and the position after it.

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local WORDS = { ["true"] = true, ["false"] = false }

local function read_string(text, at)
  local pieces = {}
  while true do
    local plain, ending, after = text:match('^([^"\\]*)(["\\])()', at)
    pieces[#pieces + 1] = assert(plain, "a JSON string has no end")
    if ending == '"' then
      return table.concat(pieces), after
    end
    local letter = text:sub(after, after)
    if letter == "u" then
      -- The helper writes UTF-8 and escapes only control characters, so no surrogate pairs come.
      pieces[#pieces + 1], at = utf8.char(tonumber(text:sub(after + 1, after + 4), 16)), after + 5
    else
      pieces[#pieces + 1], at = ESCAPES[letter] or letter, after + 1
    end
  end
end

local read_value

local function read_table(text, at, closing)
  local members = {}
  local after = text:match("^%s*%" .. closing .. "()", at)
  if after then
    return members, after
  end
  repeat
    local key, mark = #members + 1, nil
    if closing == "}" then
      key, at = read_value(text, at)
      at = assert(text:match("^%s*:()", at), "a JSON key has no value")
    end
    members[key], at = read_value(text, at)
    mark, at = text:match("^%s*(.?)()", at)
    assert(mark == "," or mark == closing, "a JSON array or object has no end")
  until mark == closing
  return members, at
end

function read_value(text, at)
  local mark, after = text:match("^%s*(.?)()", at)
  if mark == '"' then
    return read_string(text, after)
  elseif mark == "[" or mark == "{" then
    return read_table(text, after, mark == "[" and "]" or "}")
  end
  local word
  word, after = text:match("^%s*([%w.+-]*)()", at)
  local value = tonumber(word) or WORDS[word]
  assert(value ~= nil or word == "null", "this is not JSON")
  return value, after
end

function json.decode(text)
  return (read_value(text, 1))
end

return json
