blueprint:
  name: "facevote: notify me of a stranger or an alarm"
  description: >-
    Runs your actions when a door refuses a stranger, a held-up picture or an unknown card or pass,
    and on any alarm. They can use {{ message }}. A duress alarm is meant to be silent, so choose
    nothing that can be heard at the door.
  domain: automation
  input:
    visit:
      name: The door's Visit entity
      selector:
        entity:
          filter: {domain: event, integration: mqtt}
    actions:
      name: What to do
      description: Such as a notification with the text {{ message }}
      selector:
        action:

mode: queued
triggers:
  - trigger: state
    entity_id: !input visit
conditions:
  # A restart or a reconnection brings the last event back.
  - "{{ trigger.from_state is not none and trigger.from_state.state != 'unavailable' }}"
  - "{{ trigger.to_state is not none and trigger.to_state.state != 'unavailable' }}"
  - "{{ trigger.from_state.attributes.get('time') != trigger.to_state.attributes.get('time')
    or trigger.from_state.attributes.event_type != trigger.to_state.attributes.event_type }}"
actions:
  - variables:
      seen: "{{ trigger.to_state.attributes }}"
      causes:
        unknown: a stranger
        spoof: a picture of a face
        unknown-card: an unknown card
        unknown-pass: an unknown pass
      message: >-
        {{ device_attr(trigger.entity_id, "name") }}:
        {{ causes[seen.code] ~ " was refused" if seen.code in causes else seen.reason }}
        {{- " (" ~ seen.person ~ ")" if seen.person else "" }}
  - condition: template
    value_template: "{{ seen.event_type == 'alarm' or (seen.event_type == 'denied' and seen.code in causes) }}"
  - sequence: !input actions
