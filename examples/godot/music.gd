# Plays the layers of `vbgm score --formats layers`, and crossfades between them.
extends Node

const TAKE = "res://music"
const FADE_SECONDS = 2.0

var layer = "calm"  # Set this to "calm", "medium" or "intense" at any moment.
var players = {}
var stinger
var gains = {"calm": 1.0, "medium": 0.0, "intense": 0.0}

func _ready():
	for each in gains:
		players[each] = add_player(".layer-%s.wav" % each)
	stinger = add_player(".stinger.wav")
	_process(0.0)
	for each in gains:
		players[each].play()

func _process(delta):
	for each in gains:
		gains[each] = move_toward(gains[each], float(each == layer), delta / FADE_SECONDS)
		players[each].volume_db = 20 * log(max(gains[each], 0.0001)) / log(10)

func sting():
	stinger.play()

func add_player(suffix):
	var player = AudioStreamPlayer.new()
	player.stream = load(TAKE + suffix)
	add_child(player)
	return player
