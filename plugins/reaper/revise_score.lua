-- @description Revise score
-- @author vbgm
-- @version 0.3.0
-- @about
--   Revises music that "Score selected video" inserted: redoes the time selection on the selected
--   part tracks, keeps your edits, and follows a changed video. `vbgm install reaper` writes this
--   script. It needs no extension.

local material = require("vbgm.material")
local options = require("vbgm.options")
local revising = require("vbgm.revising")
local user = require("vbgm.user")

-- Even the start is deferred: a script that never defers leaves an undo point, whatever it did.
user.defer(function()
  local project = reaper.EnumProjects(-1)
  local plan = revising.plan(project)
  local choices = options.ask_to_revise(plan, material.offers(project, plan.video))
  if choices then
    revising.start(project, plan, choices)
  end
end)
