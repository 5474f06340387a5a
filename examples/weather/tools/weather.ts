import type { Tool } from "airlock";

interface Args {
  city: string;
  unit?: "celsius" | "fahrenheit";
}

interface Summary {
  low: number;
  high: number;
  umbrella: boolean;
}

/** A part of the day, as the service gives it. */
interface Period {
  celsius: number;
  rain_chance: number;
}

const weather: Tool<Args, Summary> = async ({ city, unit }, host) => {
  const url = new URL("/v1/forecast", host.config("service"));
  url.searchParams.set("city", city);

  const response = await fetch(url); // Airlock adds the key, which this code never holds
  if (!response.ok) throw new Error(`the service answered ${response.status}: ${await response.text()}`);
  const periods: Period[] = await response.json();
  host.step("forecast", periods);

  const degrees = periods.map(({ celsius }) => Math.round(unit === "fahrenheit" ? celsius * 1.8 + 32 : celsius));
  return {
    low: Math.min(...degrees),
    high: Math.max(...degrees),
    umbrella: periods.some((period) => period.rain_chance >= 0.5),
  };
};

export default weather;
