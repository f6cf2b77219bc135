-- A dialog of text fields. A field has a `title`, a `hint`, a `kind`, and the `text` that it shows.

local user = require("vbgm.user")

local dialog = {}

-- The most that one of REAPER's dialogs can hold.
local MAX_FIELDS = 16
local YES_OR_NO = { y = true, yes = true, n = false, no = false }

local function show_page(title, fields)
  local captions, texts = {}, {}
  for index, field in ipairs(fields) do
    captions[index], texts[index] = ("%s (%s)"):format(field.title, field.hint), field.text
  end
  -- A field can hold commas, but no line break.
  local confirmed, answer = reaper.GetUserInputs(
    title,
    #fields,
    table.concat(captions, ",") .. ",extrawidth=160,separator=\n",
    table.concat(texts, "\n")
  )
  local lines = answer:gmatch("[^\n]*")
  for _, field in ipairs(confirmed and fields or {}) do
    field.text = (lines() or ""):match("^%s*(.-)%s*$")
  end
  return confirmed
end

-- Sets each field's `text` to what was typed. Returns false if the user cancels.
function dialog.show(title, fields)
  for first = 1, #fields, MAX_FIELDS do
    local last = math.min(first + MAX_FIELDS - 1, #fields)
    if not show_page(title, table.move(fields, first, last, 1, {})) then
      return false
    end
  end
  return true
end

-- Each gives nil, and what it wanted, for text that it cannot use. The helper judges other kinds.
local READERS = {}

function READERS.flag(text)
  return YES_OR_NO[text:lower()], "yes or no"
end

function READERS.number(text)
  local value = tonumber((text:lower():gsub("%s*db$", ""):gsub(",", ".")))
  return value and math.abs(value) < math.huge and value or nil, "a number"
end

function READERS.integer(text)
  local value = text:match("^%d+$") and tonumber(text)
  return value and value < 2 ^ 32 and value or nil, "a whole number from 0 to 4294967295"
end

function READERS.names(text)
  return (text:gsub(";", ","))
end

-- A path that is copied from a file manager may come in quotes.
function READERS.theme(text)
  return text:match('^"(.*)"$') or text
end

function READERS.word(text, field)
  local word = text:lower()
  for each in field.hint:gmatch("[^/]+") do
    if each == word then
      return word
    end
  end
  return nil, "one of " .. field.hint
end

-- What a field says, or nil if it is blank. An option may also be "auto".
function dialog.value(field)
  local read = READERS[field.kind]
  if field.text == "" then
    return nil
  elseif not read or field.option and field.text:lower() == "auto" then
    return field.text
  end
  local value, wanted = read(field.text, field)
  if value == nil then
    user.stop('%s must be %s, not "%s". Run the action again.', field.title, wanted, field.text)
  end
  return value
end

return dialog
