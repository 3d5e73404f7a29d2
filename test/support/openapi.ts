import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';

/** Holds requests and answers against an OpenAPI document. Each check gives the problems that it finds. */
export function contractOf(document) {
  const ajv = addFormats(new Ajv2020({ strictSchema: false, allErrors: true })).addSchema(document, 'api');

  function problems({ $ref }, value) {
    const validate = ajv.getSchema(`api${$ref}`);
    return validate(value) ? [] : validate.errors.map(({ instancePath, message }) => `${instancePath} ${message}`);
  }

  function routeOf(method: string, url: string) {
    const matches = (template) => new RegExp(`^${template.replace(/\{\w+\}/g, '[^/?]+')}(\\?|$)`).test(url);
    return document.paths[Object.keys(document.paths).find(matches)][method.toLowerCase()];
  }

  return {
    request: (method: string, url: string, body) =>
      problems(routeOf(method, url).requestBody.content['application/json'].schema, body),
    answer(method: string, url: string, { status, headers, body }) {
      const { responses } = routeOf(method, url);
      const described = responses[status] ?? (status >= 400 ? responses.default : undefined);
      if (!described) return [`status ${status} is not described`];
      if (method === 'HEAD') return [];
      const content = described.content[headers.get('content-type')];
      return content ? problems(content.schema, body) : [`${headers.get('content-type')} is not described`];
    },
  };
}
