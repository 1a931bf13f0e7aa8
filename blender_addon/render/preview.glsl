// Lit at the vertices, in the camera's frame: without a GPU, pixels cost far more than vertices do.

const vec3 KEY = normalize(vec3(-0.52, 0.52, 0.8));
const vec3 FILL = normalize(vec3(0.9, 0.0, 0.55));
const vec3 RIM = normalize(vec3(0.8, 0.45, -0.55));

void main()
{
  vec4 seen = model_view * vec4(position, 1.0);
  gl_Position = projection * seen;
  vec3 n = normalize(mat3(model_view) * normal);
  vec3 eye = normalize(-seen.xyz);
  n = dot(n, eye) < -0.5 ? -n : n;

  // Red wraps furthest around the shadow's edge, as it does in skin.
  vec3 wrap = vec3(0.42, 0.28, 0.24);
  vec3 light = vec3(0.95, 0.92, 0.88) * pow(max((dot(n, KEY) + wrap) / (1.0 + wrap), 0.0), vec3(1.35));
  light += vec3(0.16, 0.18, 0.22) * max(dot(n, FILL), 0.0);
  light += mix(vec3(0.2, 0.17, 0.16), vec3(0.24, 0.25, 0.28), 0.5 + 0.5 * n.y);
  float rim = smoothstep(0.1, 0.9, dot(n, RIM));

  float gloss = 1.0 - paint.a;
  float shine = pow(max(dot(n, normalize(KEY + eye)), 0.0), 6.0 + 130.0 * gloss * gloss * gloss);
  // What is dark because it lies in a crease must not shine.
  float open = min(1.0, 4.0 * sqrt(paint.r * paint.r + paint.g * paint.g));
  vec3 lit = paint.rgb * (light + 0.7 * rim) + open * (0.26 * gloss * gloss * shine + 0.05 * rim);

  lit -= 0.25 * pow(clamp(lit - 0.6, 0.0, 0.8) / 0.8, vec3(2.0)) * 1.6;
  colour = pow(lit, vec3(1.0 / 2.2));
}
