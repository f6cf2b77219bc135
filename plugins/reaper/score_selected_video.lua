-- @description Score selected video
-- @author vbgm
-- @version 0.3.0
-- @about
--   Composes music for the selected video item, with project markers as hit points and regions as
--   scenes, and inserts it as MIDI and audio. `vbgm install reaper` writes this script. It needs no
--   extension.

local material = require("vbgm.material")
local options = require("vbgm.options")
local picture = require("vbgm.picture")
local scoring = require("vbgm.scoring")
local user = require("vbgm.user")

-- Even the start is deferred: a script that never defers leaves an undo point, whatever it did.
user.defer(function()
  local project = reaper.EnumProjects(-1)
  local video = picture.selected(project)
  local choices = options.ask_to_score(material.offers(project, video))
  if choices then
    scoring.start(project, video, choices)
  end
end)
