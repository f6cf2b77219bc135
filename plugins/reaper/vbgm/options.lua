-- The options dialog. What is typed is kept between runs; the server judges names and ranges.

local user = require("vbgm.user")

local options = {}

local SECTION = "vbgm"

local function word(text)
  return text
end

local function words(text)
  local list = {}
  for each in text:gmatch("[^%s,;]+") do
    list[#list + 1] = each
  end
  return list
end

local function number(text)
  local value = tonumber((text:gsub(",", ".")))
  return value and math.abs(value) < math.huge and value or nil, "a number"
end

local function seed(text)
  local value = text:match("^%d+$") and tonumber(text)
  return value and value < 2 ^ 32 and value or nil, "a whole number from 0 to 4294967295"
end

local function yes_or_no(text)
  return ({ y = true, yes = true, n = false, no = false })[text:lower()], "yes or no"
end

-- `read` gives nil, and what it wanted, for text that it cannot use. All keys but `map` are
-- the Brief's.
local FIELDS = {
  { key = "model", name = "Model", hint = "band/nes", read = word, default = "band" },
  { key = "genre", name = "Genre", hint = "blank: auto", read = word },
  { key = "mood", name = "Mood", hint = "blank: auto", read = word },
  { key = "instruments", name = "Instruments", hint = "blank: auto", read = words },
  { key = "intensity", name = "Intensity", hint = "0 to 1", read = number, default = "0.5" },
  { key = "control", name = "Sync control", hint = "0 to 1", read = number, default = "0.7" },
  { key = "key", name = "Key", hint = "blank: auto", read = word },
  { key = "tempo_bpm", name = "Tempo", hint = "blank: auto", read = number },
  { key = "seed", name = "Seed", hint = "blank: new take", read = seed },
  { key = "loop", name = "Loop", hint = "yes/no", read = yes_or_no, default = "no" },
  { key = "duck", name = "Duck for speech", hint = "yes/no", read = yes_or_no, default = "yes" },
  { key = "map", name = "Write tempo map", hint = "yes/no", read = yes_or_no, default = "no" },
}

local function show_dialog()
  local captions, texts = {}, {}
  for index, field in ipairs(FIELDS) do
    local kept = reaper.GetExtState(SECTION, field.key)
    captions[index] = ("%s (%s)"):format(field.name, field.hint)
    texts[index] = kept ~= "" and kept or field.default or ""
  end
  -- A field can hold commas, but no line break.
  return reaper.GetUserInputs(
    "Score selected video",
    #FIELDS,
    table.concat(captions, ",") .. ",extrawidth=160,separator=\n",
    table.concat(texts, "\n")
  )
end

-- Returns {brief, tempo_map}, or nil if the user cancels.
function options.ask()
  local confirmed, answer = show_dialog()
  if not confirmed then
    return nil
  end
  local lines, texts = answer:gmatch("[^\n]*"), {}
  -- All are kept before any is judged, so that one slip does not cost the rest.
  for index, field in ipairs(FIELDS) do
    texts[index] = (lines() or ""):match("^%s*(.-)%s*$")
    reaper.SetExtState(SECTION, field.key, texts[index], true)
  end
  local brief = {}
  for index, field in ipairs(FIELDS) do
    local text = texts[index] ~= "" and texts[index] or field.default
    if text then
      local value, wanted = field.read(text)
      if value == nil then
        user.stop('%s must be %s, not "%s". Run the action again.', field.name, wanted, text)
      end
      brief[field.key] = value
    end
  end
  local tempo_map = brief.map
  brief.map = nil
  return { brief = brief, tempo_map = tempo_map }
end

return options
