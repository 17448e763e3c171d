openapi: 3.0.3
info: {title: Clínica, version: "1"}
servers:
  - url: https://{region}.clinic.example/api
    variables: {region: {default: eu}}
security: [{key: []}]
paths:
  /times:
    get:
      operationId: listTimes
      summary: Free times
      parameters:
        - {name: from, in: query, schema: {type: string, default: 2027-03-01}}
        - {name: X-Api-Key, in: header, schema: {type: string}}
  /bookings:
    post:
      operationId: book
      parameters:
        - {name: notify, in: query, schema: {type: boolean}}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Booking"}
  /bookings/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    delete: {}
  /scans:
    post:
      requestBody:
        content: {multipart/form-data: {}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Api-Key}
  schemas:
    Booking:
      required: [id, seats]
      allOf:
        - properties:
            note: {type: string, nullable: true, enum: ["1", "true", null]}
      properties:
        id: {type: string, readOnly: true}
        seats: {type: integer, minimum: 0, exclusiveMinimum: true}
        follows: {$ref: "#/components/schemas/Booking"}
