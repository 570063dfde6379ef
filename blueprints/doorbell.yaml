blueprint:
  name: "facevote: tell me when the doorbell rings"
  description: >-
    Runs your actions when a door's bell rings, or a visitor waits there. They can use
    {{ message }}.
  domain: automation
  input:
    doorbell:
      name: The door's Doorbell entity
      selector:
        entity:
          filter: {domain: event, device_class: doorbell, integration: mqtt}
    actions:
      name: What to do
      description: Such as a chime, or a notification with the text {{ message }}
      selector:
        action:

mode: queued
triggers:
  - trigger: state
    entity_id: !input doorbell
conditions:
  # A restart or a reconnection brings the last ring back.
  - "{{ trigger.from_state is not none and trigger.from_state.state != 'unavailable' }}"
  - "{{ trigger.to_state is not none and trigger.to_state.state != 'unavailable' }}"
  - "{{ trigger.from_state.attributes.get('time') != trigger.to_state.attributes.get('time') }}"
actions:
  - variables:
      message: >-
        {{ device_attr(trigger.entity_id, "name") }}: {{ trigger.to_state.attributes.reason }}
  - sequence: !input actions
