# A button for each layer, for the stinger, and for each way out.
extends HBoxContainer


func _ready() -> void:
	for layer: String in $Music.LAYERS:
		_add_button(layer, func(): $Music.layer = layer)
	_add_button("stinger", $Music.sting)
	_add_button("outro", $Music.finish)
	_add_button("win", $Music.win)
	_add_button("lose", $Music.lose)


func _add_button(title: String, action: Callable) -> void:
	var button := Button.new()
	button.name = title
	button.text = title.capitalize()
	button.pressed.connect(action)
	add_child(button)
