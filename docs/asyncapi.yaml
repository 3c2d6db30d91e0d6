asyncapi: 3.0.0
info:
  title: peerlode profile events
  version: 1.0.0
  description: >-
    Each change to a person's public profile, as a CloudEvent in Kafka's binary mode. Delivery is at least once, and in
    order for each person. Fields and kinds of event may be added. events.md says how to keep a copy.
defaultContentType: application/json
channels:
  profiles:
    address: "{prefix}profiles"
    parameters:
      prefix: {default: peerlode., description: PEERLODE_KAFKA_PREFIX}
    bindings:
      kafka:
        topicConfiguration: {cleanup.policy: [compact]}
    messages:
      living: {$ref: "#/components/messages/living"}
      merged: {$ref: "#/components/messages/merged"}
      gone: {$ref: "#/components/messages/gone"}
      tombstone: {$ref: "#/components/messages/tombstone"}
operations:
  publishProfileEvent:
    action: send
    channel: {$ref: "#/channels/profiles"}
components:
  messages:
    living:
      summary: The person's whole public state.
      bindings: {kafka: {key: {type: string, pattern: "^pl-p[0-9]+$", description: The person id.}}}
      headers:
        allOf: [{$ref: "#/components/schemas/Headers"}]
        required: [content-type]
        properties:
          ce_type: {enum: [peerlode.profile.created, peerlode.profile.updated, peerlode.profile.split]}
      payload:
        allOf: [{$ref: "#/components/schemas/Change"}]
        properties:
          profile: {type: object}
          merged_into: {type: "null"}
    merged:
      summary: The id now stands for another person. An undo or a restore may create it again.
      bindings: {kafka: {key: {type: string, pattern: "^pl-p[0-9]+$", description: The person id.}}}
      headers:
        allOf: [{$ref: "#/components/schemas/Headers"}]
        required: [content-type]
        properties:
          ce_type: {const: peerlode.profile.merged}
      payload:
        allOf: [{$ref: "#/components/schemas/Change"}]
        properties:
          profile: {type: "null"}
          merged_into: {$ref: "#/components/schemas/PersonId"}
    gone:
      summary: The person has no paper left, or was erased. Delete your copy.
      bindings: {kafka: {key: {type: string, pattern: "^pl-p[0-9]+$", description: The person id.}}}
      headers:
        allOf: [{$ref: "#/components/schemas/Headers"}]
        required: [content-type]
        properties:
          ce_type: {enum: [peerlode.profile.removed, peerlode.profile.erased]}
      payload:
        allOf: [{$ref: "#/components/schemas/Change"}]
        properties:
          profile: {type: "null"}
          merged_into: {type: "null"}
    tombstone:
      summary: Follows an erasure, and has no value at all. After compaction it is all that is left. Delete your copy.
      bindings: {kafka: {key: {type: string, pattern: "^pl-p[0-9]+$", description: The person id.}}}
      headers:
        allOf: [{$ref: "#/components/schemas/Headers"}]
        properties:
          ce_type: {const: peerlode.profile.tombstone}
      payload: {type: "null"}
  schemas:
    PersonId: {type: string, pattern: "^pl-p[1-9][0-9]*$"}
    Texts: {type: array, items: {type: string}}
    OptionalText: {type: [string, "null"], minLength: 1}
    Headers:
      type: object
      required: [ce_specversion, ce_id, ce_source, ce_type, ce_subject, ce_time]
      properties:
        ce_specversion: {const: "1.0"}
        ce_id: {type: string, pattern: '^pl-p[0-9]+\.[0-9]+$', description: The person's id and the version.}
        ce_source: {const: /peerlode/disambiguator}
        ce_type: {type: string}
        ce_subject: {$ref: "#/components/schemas/PersonId"}
        ce_time: {type: string, format: date-time}
        content-type: {const: application/json}
    Change:
      type: object
      required: [person_id, version, profile, changed_fields, merged_into, split_into]
      properties:
        person_id: {$ref: "#/components/schemas/PersonId"}
        version: {type: integer, minimum: 1, description: "Only grows, for one person. It may skip numbers."}
        profile:
          oneOf: [{$ref: "#/components/schemas/Profile"}, {type: "null"}]
        changed_fields: {$ref: "#/components/schemas/Texts"}
        merged_into: {$ref: "#/components/schemas/OptionalText"}
        split_into: {type: array, items: {$ref: "#/components/schemas/PersonId"}}
        omitted_fields:
          type: array
          items: {type: string}
          description: Only if the value would pass 900,000 bytes. These fields are left empty; the REST API has them.
    Profile:
      type: object
      description: As GET /v1/people/{id} gives it.
      required: [id, name, other_names, orcid, source_ids, affiliation, paper_ids, homepages, position, homepage, degrees, photo, interests]
      properties:
        id: {$ref: "#/components/schemas/PersonId"}
        name: {type: string}
        other_names: {$ref: "#/components/schemas/Texts"}
        orcid: {$ref: "#/components/schemas/OptionalText"}
        source_ids: {type: array, items: {$ref: "#/components/schemas/SourceId"}}
        affiliation: {$ref: "#/components/schemas/OptionalText"}
        paper_ids: {type: array, items: {type: string, pattern: "^pl-w[1-9][0-9]*$"}}
        homepages: {$ref: "#/components/schemas/Texts"}
        position: {$ref: "#/components/schemas/OptionalText"}
        homepage: {$ref: "#/components/schemas/OptionalText"}
        degrees: {type: array, items: {$ref: "#/components/schemas/Degree"}}
        photo: {$ref: "#/components/schemas/OptionalText"}
        interests: {$ref: "#/components/schemas/Texts"}
    SourceId:
      type: object
      required: [source, value]
      properties:
        source: {type: string}
        value: {type: string}
    Degree:
      type: object
      required: [level, university, major, date]
      properties:
        level: {enum: [phd, ms, bs]}
        university: {$ref: "#/components/schemas/OptionalText"}
        major: {$ref: "#/components/schemas/OptionalText"}
        date: {$ref: "#/components/schemas/OptionalText"}
