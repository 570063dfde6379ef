blueprint:
  name: "facevote: unlock my smart lock on a grant"
  description: >-
    Unlocks a lock when a door lets someone in, and locks it again. With the classic profile, a door
    that has no [lock] of its own grants with no spoof network: use the deep one.
  domain: automation
  input:
    visit:
      name: The door's Visit entity
      selector:
        entity:
          filter: {domain: event, integration: mqtt}
    lock:
      name: Your lock
      selector:
        entity:
          filter: {domain: lock}
    seconds:
      name: Lock it again after
      description: A restart of Home Assistant in this time skips that, so turn on the lock's own relocking too.
      default: 15
      selector:
        number: {min: 1, max: 120, unit_of_measurement: s}

mode: restart
triggers:
  - trigger: state
    entity_id: !input visit
conditions:
  # A restart or a reconnection brings the last event back.
  - "{{ trigger.from_state is not none and trigger.from_state.state != 'unavailable' }}"
  - "{{ trigger.to_state is not none and trigger.to_state.state != 'unavailable' }}"
  - "{{ trigger.from_state.attributes.get('time') != trigger.to_state.attributes.get('time')
    or trigger.from_state.attributes.event_type != trigger.to_state.attributes.event_type }}"
  - "{{ trigger.to_state.attributes.event_type == 'granted' }}"
  # One that was held up on its way would open the door for whoever came next.
  - "{{ (now() - as_datetime(trigger.to_state.attributes.time)).total_seconds() | abs < 10 }}"
actions:
  - action: lock.unlock
    target:
      entity_id: !input lock
    continue_on_error: true
  - delay:
      seconds: !input seconds
  - action: lock.lock
    target:
      entity_id: !input lock
