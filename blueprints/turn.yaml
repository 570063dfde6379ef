blueprint:
  name: "facevote: ask a visitor to turn their head"
  description: >-
    Runs your actions when a door begins to wait for a turn of the head. They can speak
    {{ message }}. The door waits only about 8 seconds, so choose a speaker that starts quickly.
  domain: automation
  input:
    turn:
      name: The door's Turn wanted entity
      selector:
        entity:
          filter: {domain: binary_sensor, integration: mqtt}
    actions:
      name: What to do
      description: Such as text-to-speech with the text {{ message }}
      selector:
        action:

mode: restart
triggers:
  # A restart or a reconnection comes from "unavailable", and so does not count.
  - trigger: state
    entity_id: !input turn
    from: "off"
    to: "on"
actions:
  - variables:
      message: Look at the camera, then turn your head a little to one side and back.
  - sequence: !input actions
