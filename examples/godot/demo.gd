# A button for each layer, and one for the stinger.
extends HBoxContainer


func _ready() -> void:
	for layer: String in $Music.LAYERS:
		_add_button(layer, func(): $Music.layer = layer)
	_add_button("stinger", $Music.sting)


func _add_button(title: String, action: Callable) -> void:
	var button := Button.new()
	button.name = title
	button.text = title.capitalize()
	button.pressed.connect(action)
	add_child(button)
