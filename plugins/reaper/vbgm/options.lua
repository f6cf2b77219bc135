-- The two actions' dialogs: a few options first, and the rest on request. `vbgm.fields` is written
-- from vbgm's table of options. The choices that they return are:
--
--   options                what differs from the defaults, or from the cue, by the options' names
--   tempo_map              whether to write it
--   tune_item, like_item   as in the job
--   action                 for a revision, what to do with the selection

local dialog = require("vbgm.dialog")
local fields = require("vbgm.fields")

local options = {}

local SECTION = "vbgm"

local function yes_or_no(value)
  return value and "yes" or "no"
end

local function flag(title, value, key)
  local text = yes_or_no(value)
  return { title = title, hint = "yes/no", kind = "flag", text = text, key = key, default = "no" }
end

local function is_set(field)
  return field.text ~= "" and field.text ~= field.default
end

-- Show the first dialog, with `own` fields after its options, and the second if it is asked for.
-- `keep` gets each dialog's fields before any is judged, so that one slip does not cost the rest.
local function ask(title, pages, own, offers, keep)
  local first = table.move(pages.first, 1, #pages.first, 1, {})
  for _, offer in ipairs(offers) do
    offer.field = flag(offer.title, offer.likely)
    first[#first + 1] = offer.field
  end
  table.move(own, 1, #own, #first + 1, first)
  if not dialog.show(title, first) then
    return nil
  end
  keep(first)
  local more = dialog.value(own.more) and pages.more or {}
  if not dialog.show(title, more) then
    return nil
  end
  keep(more)

  local choices = { options = {}, tempo_map = dialog.value(own.map) or false }
  for _, page in ipairs({ pages.first, more }) do
    for _, field in ipairs(page) do
      if is_set(field) then
        choices.options[field.option] = dialog.value(field)
      end
    end
  end
  for _, offer in ipairs(offers) do
    choices[offer.name] = dialog.value(offer.field) and offer.read() or nil
  end
  return choices
end

local function recall(page)
  for _, field in ipairs(page) do
    local kept = reaper.GetExtState(SECTION, field.key)
    field.text = kept ~= "" and kept or field.text or field.default
  end
end

local function remember(page)
  for _, field in ipairs(page) do
    if field.key then
      reaper.SetExtState(SECTION, field.key, field.text, true)
    end
  end
end

-- What is typed is kept between runs. Returns nil if the user cancels.
function options.ask_to_score(offers)
  local pages, any_more = fields.score, false
  recall(pages.first)
  recall(pages.more)
  for _, field in ipairs(pages.more) do
    any_more = any_more or is_set(field)
  end
  -- The second dialog's options count only when it is shown, so none can act unseen.
  local map, more = flag("Write tempo map", false, "map"), flag("More options", any_more, "more")
  recall({ map, more })
  return ask("Score selected video", pages, { map, more, map = map, more = more }, offers, remember)
end

local function clock(seconds)
  return ("%d:%04.1f"):format(seconds // 60, seconds % 60)
end

local function title_for(plan)
  local doings, selection = { plan.recut and "refit to " .. plan.video.name or nil }, plan.selection
  if selection then
    local range = selection.range_seconds
    doings[#doings + 1] = (selection.parts and table.concat(selection.parts, ", ") or "all parts")
      .. (range and (" from %s to %s"):format(clock(range[1]), clock(range[2])) or " throughout")
  end
  return "Revise score" .. (#doings > 0 and ": " or "") .. table.concat(doings, "; ")
end

-- A blank field leaves the cue's option as it is, so nothing is kept. Returns nil on a cancel.
function options.ask_to_revise(plan, offers)
  local pages = fields.revise
  for _, page in pairs(pages) do
    for _, field in ipairs(page) do
      field.text = ""
    end
  end
  -- Items stay selected by chance, and these would change the whole cue.
  for _, offer in ipairs(offers) do
    offer.likely = false
  end
  local map, more = flag("Write tempo map", plan.take.record.tempo_map), flag("More options", false)
  local own = { map, more, map = map, more = more }
  local action = { title = "Selection", hint = "redo/lock/unlock/ignore", kind = "word", text = "" }
  if plan.selection then
    -- After a re-cut, a track that is still selected does not ask for its whole part again.
    action.text = plan.recut and not plan.selection.range_seconds and "ignore" or "redo"
    table.insert(own, 1, action)
  end
  local choices = ask(title_for(plan), pages, own, offers, function() end)
  if choices then
    choices.action = dialog.value(action) or "ignore"
  end
  return choices
end

return options
