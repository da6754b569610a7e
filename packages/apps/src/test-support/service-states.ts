const item = (item_id, price, available = true) => ({ item_id, price, available, options: { finish: "matt" } });

export const SHOP = {
  products: {
    lamp: { name: "Lamp", product_id: "lamp", variants: { "lamp-tall": item("lamp-tall", 60) } },
    kettle: {
      name: "Kettle",
      product_id: "kettle",
      variants: { "kettle-red": item("kettle-red", 20), "kettle-blue": item("kettle-blue", 18.5, false) },
    },
  },
  cart: {},
  discount_codes: { "kettle-red": { SPRING: 25 } },
  orders: {
    first: {
      order_id: "first",
      order_status: "shipped",
      order_date: "2024-10-01T09:00:00+00:00",
      order_total: 60,
      order_items: { "lamp-tall": { ...item("lamp-tall", 60), quantity: 1 } },
    },
  },
};

export const CITY = { api_call_limit: 100, crime_data: { 1000: { violent_crime: 2.5, property_crime: 11 } } };

const listing = (name, price, bedrooms, details = {}) => ({
  name,
  location: "Old Town",
  zip_code: "1000",
  price,
  bedrooms,
  bathrooms: 1,
  property_type: "Apartment",
  square_footage: 400 + 200 * bedrooms,
  ...details,
});

export const APARTMENTS = {
  apartments: {
    loft: listing("Loft", 1200, 1, { amenities: ["Gym", "Pool"], pet_policy: "No pets" }),
    cottage: listing("Cottage", 1500, 2, { property_type: "House", furnished_status: "Furnished", amenities: null }),
    studio: listing("Studio", 700, 0, { floor_level: "Basement", lease_term: "1 year" }),
  },
  saved_apartments: ["loft"],
};
